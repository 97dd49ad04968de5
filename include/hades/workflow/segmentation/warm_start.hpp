// New training images in the features of an old segmentation model, whose weights can then be a
// start for training.
#pragma once

#include <algorithm>
#include <vector>

#include <hades/workflow/segmentation_model.hpp>

namespace hades {

/// As `read_segmentation_data`, but with the codebooks, projections and reference count of `old`,
/// since its weights mean nothing under others. The scene model is learned anew.
[[nodiscard]] inline SegmentationData read_like(const SegmentationModel& old,
                                                const LabelledImages& images,
                                                const SegmentationOptions& options = {},
                                                const Threads& threads = Threads{},
                                                const Group& group = {}) {
  const detail::ImageEncoder& encoder = old.encoder();
  require(
      std::ranges::equal(old.legend(), images.legend(), {}, &LegendEntry::name, &LegendEntry::name),
      "the model to start from has other classes than these images");
  const bool unary_only = old.crf().layout().options().edge_types == 0;
  FeatureOptions features = options.features;
  features.reference_superpixels = encoder.extractor.options.reference_superpixels;
  require<OptionError>(detail::save_feature_options(encoder.extractor.options) ==
                               detail::save_feature_options(features) &&
                           encoder.bias == options.bias && encoder.tree == options.tree &&
                           unary_only == options.unary_only,
                       "the model to start from has other features, superpixels or edges; repeat "
                       "the options that it was trained with");
  images.require_same_copies(group, threads);
  return make_segmentation_data(images.legend(), encoder.extractor,
                                detail::extract_all(images, encoder.extractor, threads, group),
                                options, threads, group);
}

/// For `TrainingOptions::start`, with data from `read_like`.
[[nodiscard]] inline std::vector<double> starting_weights(const SegmentationModel& old,
                                                          const SegmentationData& data) {
  require(old.crf().layout().options().attractive == data.problem.layout().options().attractive,
          "the model to start from has other pairwise terms; repeat its inference method");
  std::vector<double> weights(old.weights().size());
  view(weights) = old.encoder().scale / data.encoder.scale * old.weights();
  return weights;
}

}  // namespace hades
