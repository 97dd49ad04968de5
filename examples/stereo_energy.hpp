// The stereo matching energy of the Middlebury MRF benchmark: a pixel's label is its disparity.
#pragma once

#include <algorithm>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/graph/topology.hpp>
#include <hades/vision/image.hpp>

namespace stereo {

/// How far `value` lies outside the range that a channel spans within half a pixel of `column`.
inline int distance_to_range(int value, const hades::Image& image, int row, int column,
                             int channel) {
  const int centre = image(row, column)[channel];
  const int before = (centre + image(row, std::max(column - 1, 0))[channel]) / 2;
  const int after = (centre + image(row, std::min(column + 1, image.columns() - 1))[channel]) / 2;
  const auto [low, high] = std::minmax({centre, before, after});
  return std::max({0, value - high, low - value});
}

/// The Birchfield-Tomasi dissimilarity of a left pixel and the right pixel `disparity` before it.
inline int mismatch(const hades::Image& left, const hades::Image& right, int row, int column,
                    int disparity) {
  const int shifted = column - disparity;
  if (shifted < 0) {
    return 3 * 255;
  }
  int sum = 0;
  for (int channel = 0; channel < 3; ++channel) {
    sum += std::min(distance_to_range(left(row, column)[channel], right, row, shifted, channel),
                    distance_to_range(right(row, shifted)[channel], left, row, column, channel));
  }
  return sum;
}

/// Depth is likelier to jump where the colour does, so such a jump costs half.
inline float smoothness(hades::Rgb first, hades::Rgb second) {
  int distance = 0;
  for (int channel = 0; channel < 3; ++channel) {
    distance += (first[channel] - second[channel]) * (first[channel] - second[channel]);
  }
  return distance < 3 * 8 * 8 ? 40 : 20;
}

/// Neighbours pay min(|difference of disparities|, cap) times their smoothness.
inline hades::PairwiseModel<float> energy(const hades::Topology& grid, const hades::Image& left,
                                          const hades::Image& right, int disparities, float cap) {
  hades::require(left.rows() == right.rows() && left.columns() == right.columns(),
                 "the two images differ in size");
  hades::PairwiseModel<float> model(grid, disparities);
  for (int pixel = 0; pixel < grid.node_count(); ++pixel) {
    for (int disparity = 0; disparity < disparities; ++disparity) {
      model.unary(pixel)[disparity] = static_cast<float>(
          mismatch(left, right, pixel / left.columns(), pixel % left.columns(), disparity));
    }
  }
  const int table = model.tables().add_truncated_linear(cap);
  for (int edge = 0; edge < grid.edge_count(); ++edge) {
    const auto [from, to] = grid.edge(edge);
    model.term(edge) = {table, smoothness(left.values()[from], left.values()[to])};
  }
  return model;
}

}  // namespace stereo
