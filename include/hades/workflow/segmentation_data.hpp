// Turns lists of labelled images into a graph CRF and its training examples.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/workflow/segmentation/confusion.hpp>
#include <hades/workflow/segmentation/crf.hpp>
#include <hades/workflow/segmentation/detail/feature_cache.hpp>
#include <hades/workflow/training_options.hpp>

namespace hades {

/// An image's graph, and its true pixels per superpixel and class as `count_labels` gives them.
struct LabelledGraph {
  ImageGraph image;
  Matrix<int> pixel_counts;
};

/// In a group of several ranks each holds its share of the examples and their pixel counts, and all
/// else is the same on every rank.
struct SegmentationData {
  Legend legend;
  detail::ImageEncoder encoder;
  SegmentationCrf problem;
  std::vector<GraphExample> examples;
  std::vector<Matrix<int>> pixel_counts;  ///< Of each example.
  TrainingDefaults defaults;
  Group group{};
};

namespace detail {

/// Counts pixels by (true class, predicted class), given a label per superpixel. Void ones are left
/// out.
[[nodiscard]] inline ConfusionMatrix pixel_confusion(const Matrix<int>& pixel_counts,
                                                     std::span<const int> predicted) {
  ConfusionMatrix confusion(pixel_counts.columns() - 1);
  for (int node = 0; node < pixel_counts.rows(); ++node) {
    for (int truth = 0; truth < confusion.labels(); ++truth) {
      confusion.add(truth, predicted[node], pixel_counts(node, truth));
    }
  }
  return confusion;
}

/// The graphs of this rank's share of the images.
[[nodiscard]] inline std::vector<LabelledGraph> extract_all(const LabelledImages& images,
                                                            const FeatureExtractor& extractor,
                                                            const Threads& threads,
                                                            const Group& group = {}) {
  std::vector<LabelledGraph> graphs(group.share().size(images.size()));
  images.for_each(
      threads, FileExtractor(extractor, images.sources().cache),
      [&](int index, ImageGraph image, Matrix<int> counts) {
        image.superpixels = {};  // Training needs no pixels.
        graphs[index] = {std::move(image), std::move(counts)};
      },
      group);
  return graphs;
}

/// A row per image of all ranks: its pixels of each class.
[[nodiscard]] inline Matrix<float> class_areas(std::span<const LabelledGraph> graphs, int classes,
                                               const Group& group) {
  Matrix<float> areas(static_cast<int>(graphs.size()), classes);
  for (int image = 0; image < areas.rows(); ++image) {
    const Matrix<int>& counts = graphs[image].pixel_counts;
    for (int node = 0; node < counts.rows(); ++node) {
      areas.row(image) += counts.row(node).head(classes).cast<float>();
    }
  }
  return gather_rows(group, areas);
}

/// Fitted by the first rank, to the images of all.
[[nodiscard]] inline SceneFit fit_scene(std::span<const LabelledGraph> graphs,
                                        const Matrix<float>& areas, bool wanted,
                                        const Group& group) {
  Matrix<float> signatures(
      static_cast<int>(graphs.size()),
      graphs.empty() ? 0 : static_cast<int>(graphs.front().image.signature.size()));
  for (int image = 0; image < signatures.rows(); ++image) {
    signatures.row(image) = view(graphs[image].image.signature);
  }
  signatures = gather_rows(group, signatures);
  SceneFit fit{{}, Matrix<float>(areas.rows(), 0)};
  if (group.leads() && wanted && !signatures.empty() && areas.view().sum() > 0) {
    fit = fit_scene_model(signatures, areas);
  }
  broadcast(group, 0, fit.model.landmarks);
  broadcast(group, 0, fit.model.coefficients);
  broadcast(group, 0, fit.model.sharpness);
  broadcast(group, 0, fit.held_out_scores);
  return fit;
}

/// Each image counts the same towards the classes' frequencies, whatever its size.
[[nodiscard]] inline HammingLoss segmentation_loss(const std::string& name,
                                                   const Matrix<float>& areas) {
  HammingLoss loss{.normalized = name != "hamming"};
  if (name == "balanced") {
    constexpr float parts_per_image = 1e6F;
    std::vector<std::int64_t> counts(areas.columns());
    for (int image = 0; image < areas.rows(); ++image) {
      const float scale = parts_per_image / std::max(1.0F, areas.row(image).sum());
      view(counts) += (scale * areas.row(image)).cast<std::int64_t>();
    }
    loss.class_weights = inverse_frequency_weights(counts);
  }
  return loss;
}

}  // namespace detail

/// Fits the scene model to graphs from `extractor`, which are this rank's share, and makes them
/// examples.
[[nodiscard]] inline SegmentationData make_segmentation_data(Legend legend,
                                                             FeatureExtractor extractor,
                                                             std::vector<LabelledGraph> graphs,
                                                             const SegmentationOptions& options,
                                                             const Threads& threads = Threads{},
                                                             const Group& group = {}) {
  constexpr double lambda = 3e-4;
  constexpr double likelihood_lambda = 0.1;  // For features that are not scaled.
  options.validate();
  const int classes = static_cast<int>(legend.size());
  const int count = static_cast<int>(graphs.size());
  const AnySolver<> solver(options.decoder(classes));
  const Matrix<float> areas = detail::class_areas(graphs, classes, group);
  require(areas.rows() > 0, "there are no training images");
  double nodes = 0;
  for (const LabelledGraph& graph : graphs) {
    nodes += graph.pixel_counts.rows();
  }

  SceneFit scene = detail::fit_scene(graphs, areas, extractor.options.has("scene"), group);
  const auto scale = static_cast<float>(areas.rows() / group.total(nodes));
  detail::ImageEncoder encoder{std::move(extractor), std::move(scene.model), options.bias, scale,
                               options.tree};
  SegmentationCrf problem = detail::make_segmentation_crf(
      encoder, classes,
      options.unary_only ? detail::PairwiseStrength{} : detail::pairwise_strength(encoder),
      SegmentationDecoder(detail::connected_classes(options.connected, legend), solver),
      detail::segmentation_loss(options.loss, areas));
  SegmentationData data{std::move(legend),
                        std::move(encoder),
                        std::move(problem),
                        std::vector<GraphExample>(count),
                        std::vector<Matrix<int>>(count),
                        {.lambda = options.loss == "hamming" ? lambda * scale : lambda,
                         .gap = solver.name() == "cut" ? 0.01 : 0.05,
                         .max_passes = 100,
                         .likelihood_lambda = likelihood_lambda * scale * scale,
                         .likelihood_gap = 0.01},
                        group};
  threads.for_each(count, [&](int index, int /*worker*/) {
    auto& [image, counts] = graphs[index];
    GraphLabels truth =
        majority_labels(options.tree ? sum_over_regions(image.graph.hierarchy, counts) : counts);
    data.encoder.complete(image.graph,
                          std::as_const(scene.held_out_scores).row(group.share().number(index)));
    data.examples[index] = make_graph_example(std::move(image.graph), std::move(truth));
    data.pixel_counts[index] = std::move(counts);
  });
  return data;
}

/// Learns the features from the images, and extracts them.
[[nodiscard]] inline SegmentationData read_segmentation_data(
    const LabelledImages& images, const SegmentationOptions& options = {},
    const Threads& threads = Threads{}, const Group& group = {}) {
  options.validate(static_cast<int>(images.legend().size()));
  const ImageSources& sources = images.sources();
  const Legend& legend = images.legend();
  std::ignore =
      detail::connected_classes(options.connected, legend);  // Fails before the long work.
  images.require_same_copies(group, threads);
  FeatureExtractor extractor =
      detail::fit_to_files(options.features, images.files(), sources.cache, threads, group);
  std::vector<LabelledGraph> graphs = detail::extract_all(images, extractor, threads, group);

  const Matrix<float> areas = detail::class_areas(graphs, static_cast<int>(legend.size()), group);
  for (int label = 0; label < areas.columns(); ++label) {
    if (areas.view().col(label).sum() == 0) {
      sources.warn(
          concatenate("no training pixel has the class ", detail::excerpt(legend[label].name)));
    }
  }
  return make_segmentation_data(legend, std::move(extractor), std::move(graphs), options, threads,
                                group);
}

[[nodiscard]] inline SegmentationData read_segmentation_data(
    const std::vector<std::filesystem::path>& lists, const SegmentationOptions& options = {},
    const ImageSources& sources = {}, const Threads& threads = Threads{}, const Group& group = {}) {
  return read_segmentation_data(LabelledImages::for_training(lists, sources, threads), options,
                                threads, group);
}

}  // namespace hades
