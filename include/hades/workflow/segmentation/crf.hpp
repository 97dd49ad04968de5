// The graph CRF of a segmentation model.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/inference/any_solver.hpp>
#include <hades/inference/connected.hpp>
#include <hades/io/legend.hpp>
#include <hades/model/graph_crf.hpp>
#include <hades/workflow/segmentation/detail/encoder.hpp>
#include <hades/workflow/segmentation/options.hpp>

namespace hades {

using SegmentationDecoder = Connected<AnySolver<float>>;
using SegmentationCrf = GraphCrf<SegmentationDecoder>;

namespace detail {

/// The two options of a graph CRF that say how strong its tables are. A model stores both.
struct PairwiseStrength {
  double scale = 0;  ///< With 0 there are no tables.
  double boundary_weight = 1;
};

/// The strength for a new model. The edges of an area grow with the number of superpixels, and
/// those along a smooth boundary only with its root. The boundary weight makes up for most of that:
/// fine boundaries are ragged, and the whole root overfitted and took longer to train.
[[nodiscard]] inline PairwiseStrength pairwise_strength(const ImageEncoder& encoder) {
  constexpr double weight_beside_unaries = 0.3;  // Chosen by cross-validation on MSRC-21.
  PairwiseStrength strength{.scale = weight_beside_unaries * encoder.scale};
  const FeatureOptions& features = encoder.extractor.options;
  if (features.is_finer_than_reference() && !encoder.tree) {
    const double superpixels = 1.0 / encoder.scale;
    strength.boundary_weight =
        std::cbrt(std::max(1.0, superpixels / features.reference_superpixels));
  }
  return strength;
}

/// The CRF over an encoder's graphs, with a table per edge type.
[[nodiscard]] inline SegmentationCrf make_segmentation_crf(const ImageEncoder& encoder, int labels,
                                                           PairwiseStrength strength,
                                                           SegmentationDecoder decoder,
                                                           HammingLoss loss = {}) {
  GraphCrfOptions options{.labels = labels,
                          .node_features = encoder.extractor.node_features(),
                          .shared_features = encoder.shared_features(),
                          .edge_types = 0,
                          .attractive = decoder.name() == "cut",
                          .loss = std::move(loss)};
  if (strength.scale != 0) {
    options.edge_types = EdgeTypes::count;
    options.pairwise_scale = strength.scale;
    options.boundary_weight = strength.boundary_weight;
  }
  for (int type = 0; type < options.edge_types; ++type) {
    if (!encoder.tree && EdgeTypes::is_lateral(type)) {
      options.symmetric_types.push_back(type);
    }
  }
  return SegmentationCrf(std::move(options), std::move(decoder));
}

/// A hard potential for each class in `names`. A name counts before an index.
[[nodiscard]] inline std::vector<Connectivity> connected_classes(std::span<const std::string> names,
                                                                 const Legend& legend) {
  std::vector<Connectivity> potentials;
  for (const std::string& name : names) {
    auto entry = std::ranges::find(legend, name, &LegendEntry::name);
    if (entry == legend.end()) {
      entry = std::ranges::find(legend, parse_number<int>(name).value_or(-1), &LegendEntry::index);
    }
    require<OptionError>(entry != legend.end(), "the connected class is ", excerpt(name),
                         ", expected the name or index of a class");
    potentials.push_back({.label = static_cast<int>(entry - legend.begin())});
  }
  return potentials;
}

}  // namespace detail

}  // namespace hades
