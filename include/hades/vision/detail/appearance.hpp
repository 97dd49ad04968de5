// What each superpixel looks like, before any of it is reduced: word histograms, pooled feature
// maps and its place.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/vision/detail/codebook.hpp>
#include <hades/vision/detail/descriptors.hpp>
#include <hades/vision/feature_options.hpp>
#include <hades/vision/picture.hpp>
#include <hades/vision/quantizers.hpp>
#include <hades/vision/regions.hpp>

namespace hades::detail {

/// A kind of local descriptor, and how its words are learned and weighted.
struct WordKind {
  std::string_view group;
  FeatureMap (*describe)(const Pyramid&);
  int channels;
  CodebookOptions codebook;
  float weight;
};

template <CompiledOnUse Use>
inline constexpr std::array<WordKind, 4> all_word_kinds{{
    {"colour", colour_descriptors<Use>, colour_channels, {128, {3, 0}, 1.4F}, 0.5F},
    {"textons", texture_descriptors<Use>, texture_channels, {256, {27, 0.5F}, 0.7F}, 1},
    {"gradients",
     [](const Pyramid& pyramid) { return gradient_descriptors<Use>(pyramid, 0); },
     gradient_channels,
     {256, {47, 0.5F}, 0.5F},
     0.8F},
    {"gradients",
     [](const Pyramid& pyramid) { return gradient_descriptors<Use>(pyramid, 1); },
     gradient_channels,
     {256, {47, 0.5F}, 0.5F},
     0.8F},
}};

template <CompiledOnUse Use = void>
[[nodiscard]] std::vector<WordKind> word_kinds(const FeatureOptions& options) {
  std::vector<WordKind> kinds;
  std::ranges::copy_if(all_word_kinds<Use>, std::back_inserter(kinds),
                       [&](const WordKind& kind) { return options.has(kind.group); });
  return kinds;
}

template <CompiledOnUse = void>
[[nodiscard]] Pyramid working_pyramid(const Image& image, const FeatureOptions& options) {
  require(!image.empty(), "the image has no pixels");
  const double reduction = reduction_to(image, options.working_pixels);
  return Pyramid(reduction > 1 ? to_lab(shrink(image, reduction)) : to_lab(image));
}

/// A Gaussian of the distance from a centroid to (x, y), where the image is the unit square.
[[nodiscard]] inline float nearness(const RegionGraph& graph, int node, double x, double y,
                                    double radius) {
  const double across = (graph.regions[node].x() + 0.5) / graph.columns - x;
  const double down = (graph.regions[node].y() + 0.5) / graph.rows - y;
  return static_cast<float>(std::exp(-(across * across + down * down) / (radius * radius)));
}

inline constexpr int position_grid = 6;

/// Each superpixel's nearness to the points of a coarse grid.
[[nodiscard]] inline Matrix<float> position_codes(const RegionGraph& graph) {
  constexpr double step = 1.0 / position_grid;
  Matrix<float> codes(graph.topology.node_count(), position_grid * position_grid);
  for (int node = 0; node < codes.rows(); ++node) {
    for (int row = 0; row < position_grid; ++row) {
      for (int column = 0; column < position_grid; ++column) {
        codes(node, row * position_grid + column) =
            nearness(graph, node, (column + 0.5) * step, (row + 0.5) * step, step);
      }
    }
  }
  return codes;
}

/// The mean of the superpixels' rows over the whole image, then over its middle.
template <CompiledOnUse = void>
[[nodiscard]] Matrix<float> image_means(const Matrix<float>& rows, const RegionGraph& graph) {
  constexpr double middle_radius = 0.28;
  Matrix<float> weights(2, rows.rows());
  for (int node = 0; node < rows.rows(); ++node) {
    weights(0, node) = static_cast<float>(graph.regions[node].area());
    weights(1, node) = weights(0, node) * nearness(graph, node, 0.5, 0.5, middle_radius);
  }
  weights.row(0) /= weights.row(0).sum();
  weights.row(1) /= weights.row(1).sum();
  return product(weights, rows);
}

template <CompiledOnUse = void>
[[nodiscard]] Matrix<float> square_roots(Matrix<float> histograms) {
  // Eigen's fast square root is exact only for normal numbers, and zero is common here.
  histograms.view() = histograms.view().array().max(1e-12F).sqrt();
  return histograms;
}

/// A picture cut into superpixels. Each matrix has a row per superpixel.
struct Appearance {
  Superpixels superpixels;
  RegionGraph graph;
  Hierarchy hierarchy;
  Matrix<float> histograms;  ///< Those of all word kinds, side by side; empty if there is none.
  std::vector<Matrix<float>> layers;  ///< The pooled feature maps.
};

template <CompiledOnUse = void>
[[nodiscard]] Appearance describe(const Picture& picture, const FeatureOptions& options,
                                  std::span<const Codebook> codebooks) {
  constexpr int cell_side = 10;
  const Image& image = picture.image;
  const Pyramid pyramid = working_pyramid(image, options);
  const double reduction = reduction_to(image, options.working_pixels);
  const LabImage full_size = reduction > 1 ? to_lab(image) : LabImage{};
  const LabImage& lab = reduction > 1 ? full_size : pyramid[0];

  Appearance seen;
  seen.superpixels = options.quantizer == "slic"
                         ? slic(lab, options.slic)
                         : grid_superpixels(image.rows(), image.columns(),
                                            static_cast<int>(std::lround(cell_side * reduction)));
  seen.graph = make_region_graph(seen.superpixels, lab);
  seen.hierarchy = options.quantizer == "slic"
                       ? Agglomeration{}.hierarchy(seen.graph)
                       : make_hierarchy(Quadtree{}, seen.graph, seen.superpixels.count);
  if (const std::vector<WordKind> kinds = word_kinds(options); !kinds.empty()) {
    const Pooling pooling(seen.superpixels, pyramid.cell_rows(), pyramid.cell_columns());
    std::vector<Matrix<float>> parts;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      parts.push_back(count_words(codebooks[kind], kinds[kind].describe(pyramid), pooling));
      parts.back().view() *= kinds[kind].weight;
    }
    seen.histograms = side_by_side(parts);
  }
  for (const FeatureMap& map : picture.maps) {
    seen.layers.push_back(pool(map, seen.superpixels));
  }
  return seen;
}

}  // namespace hades::detail
