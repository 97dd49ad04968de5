// Local descriptors of colour, texture and gradient orientation, on a grid of 4 x 4-pixel cells.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/vision/feature_map.hpp>
#include <hades/vision/lab.hpp>

namespace hades::detail {

inline constexpr int descriptor_cell_side = 4;

/// The plane with its border pixels repeated once, for 3 x 3 filters.
class PaddedPlane {
 public:
  explicit PaddedPlane(const Plane& plane) : padded_(plane.rows() + 2, plane.columns() + 2) {
    for (int row = 0; row < padded_.rows(); ++row) {
      const auto source = plane.row(std::clamp(row - 1, 0, plane.rows() - 1));
      std::ranges::copy(source, &padded_(row, 1));
      padded_(row, 0) = source[0];
      padded_(row, plane.columns() + 1) = source[plane.columns() - 1];
    }
  }

  /// For each pixel of a row, its neighbour `down` rows below and `right` columns to the right.
  [[nodiscard]] Eigen::Map<const Eigen::ArrayXf> at(int row, int down, int right) const {
    return {&padded_(row + 1 + down, 1 + right), padded_.columns() - 2};
  }

 private:
  Plane padded_;
};

/// Half the size, by the mean of 2 x 2 pixels.
[[nodiscard]] inline Plane halve(const Plane& plane) {
  Plane half((plane.rows() + 1) / 2, (plane.columns() + 1) / 2);
  for (int row = 0; row < half.rows(); ++row) {
    const float* upper = &plane(2 * row, 0);
    const float* lower = &plane(std::min(2 * row + 1, plane.rows() - 1), 0);
    for (int column = 0; column < half.columns(); ++column) {
      const int left = 2 * column;
      const int right = std::min(left + 1, plane.columns() - 1);
      half(row, column) = (upper[left] + upper[right] + lower[left] + lower[right]) / 4;
    }
  }
  return half;
}

/// Cell means of per-pixel responses. respond(row, out) writes one image row's responses, a
/// channel to each row of `out`. `side` is the cell's side in the pixels of `plane`.
[[nodiscard]] FeatureMap cell_means(const Plane& plane, int side, int channels,
                                    std::invocable<int, Plane&> auto&& respond) {
  FeatureMap map{(plane.rows() + side - 1) / side, (plane.columns() + side - 1) / side, {}};
  map.cells.resize(map.rows * map.columns, channels);
  Plane responses(channels, plane.columns());
  Plane sums;
  for (int cell_row = 0; cell_row < map.rows; ++cell_row) {
    sums.assign(channels, plane.columns());
    for (int row = cell_row * side; row < (cell_row + 1) * side; ++row) {
      respond(std::min(row, plane.rows() - 1), responses);
      sums.view() += responses.view();
    }
    for (int column = 0; column < map.columns * side; column += side) {
      float* cell = &map.cells(cell_row * map.columns + column / side, 0);
      const int width = std::min(side, plane.columns() - column);
      const float scale = 1 / static_cast<float>(width * side);
      for (int channel = 0; channel < channels; ++channel) {
        const float* first = &sums(channel, column);
        cell[channel] = scale * std::accumulate(first, first + width, 0.0F);
      }
    }
  }
  return map;
}

/// The cell at a place, or the nearest one inside the map.
[[nodiscard]] inline ConstVectorView<float> nearest_cell(const FeatureMap& map, int row,
                                                         int column) {
  return map.cells.row(std::clamp(row, 0, map.rows - 1) * map.columns +
                       std::clamp(column, 0, map.columns - 1));
}

/// Blurs with the kernel (1, 2, 1) / 4 along both axes.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap blurred(OnUse<Use, FeatureMap> map) {
  for (const int down : {0, 1}) {
    const OnUse<Use, FeatureMap> source = map;
    for (int row = 0; row < map.rows; ++row) {
      for (int column = 0; column < map.columns; ++column) {
        map.cells.row(row * map.columns + column) =
            0.5F * nearest_cell(source, row, column) +
            0.25F * (nearest_cell(source, row - down, column - 1 + down) +
                     nearest_cell(source, row + down, column + 1 - down));
      }
    }
  }
  return map;
}

inline constexpr int filter_count = 8;
inline constexpr int orientation_count = 8;

/// Rectified responses to edges, bars and spots of lightness, and to changes of hue.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap filter_energies(const LabImage& lab, int side) {
  const OnUse<Use, PaddedPlane> light(lab[0]);
  const OnUse<Use, PaddedPlane> a(lab[1]);
  const OnUse<Use, PaddedPlane> b(lab[2]);
  return cell_means(lab[0], side, filter_count, [&](int row, Plane& out) {
    const auto edge = [&](const OnUse<Use, PaddedPlane>& plane, int down, int right) {
      return (plane.at(row, down, right) - plane.at(row, -down, -right)).abs();
    };
    const auto bar = [&](int down, int right) {
      return 2 * light.at(row, 0, 0) - light.at(row, down, right) - light.at(row, -down, -right);
    };
    out.row(0) = edge(light, 0, 1);
    out.row(1) = edge(light, 1, 0);
    out.row(2) = edge(light, 1, 1).min(edge(light, 1, -1));
    out.row(3) = bar(0, 1).abs();
    out.row(4) = bar(1, 0).abs();
    out.row(5) = bar(0, 1).min(bar(1, 0)).max(0.0F);
    out.row(6) = (-bar(0, 1).max(bar(1, 0))).max(0.0F);
    out.row(7) = edge(a, 0, 1) + edge(a, 1, 0) + edge(b, 0, 1) + edge(b, 1, 0);
  });
}

/// The gradient's magnitude, shared between the two nearest of eight directions.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap orientation_energies(const Plane& plane, int side) {
  const OnUse<Use, PaddedPlane> padded(plane);
  OnUse<Use, Plane> work(3, plane.columns());
  return cell_means(plane, side, orientation_count, [&](int row, Plane& out) {
    auto dx = work.row(0).array();
    auto dy = work.row(1).array();
    auto floor = work.row(2).array();
    dx = padded.at(row, 0, 1) - padded.at(row, 0, -1);
    dy = padded.at(row, 1, 0) - padded.at(row, -1, 0);
    // A direction responds with |g| (cos(angle to it) - cos(45 degrees)), where that is positive.
    floor = (0.5F * (dx.square() + dy.square())).sqrt();
    constexpr float diagonal = std::numbers::sqrt2_v<float> / 2;
    constexpr std::array<float, orientation_count> cosines{1,  diagonal,  0, -diagonal,
                                                           -1, -diagonal, 0, diagonal};
    for (int direction = 0; direction < orientation_count; ++direction) {
      const float sine = cosines[(direction + 6) % orientation_count];
      out.row(direction) = (cosines[direction] * dx + sine * dy - floor).max(0.0F);
    }
  });
}

/// An image at full, half and quarter size. A pixel of the last is one descriptor cell.
class Pyramid {
 public:
  static constexpr int levels = 3;

  explicit Pyramid(LabImage lab) : images_{std::move(lab)} {
    for (int level = 1; level < levels; ++level) {
      std::ranges::transform(images_[level - 1], images_[level].begin(), halve);
    }
  }

  const LabImage& operator[](int level) const { return images_[level]; }
  [[nodiscard]] int cell_rows() const { return images_.back()[0].rows(); }
  [[nodiscard]] int cell_columns() const { return images_.back()[0].columns(); }

 private:
  std::array<LabImage, levels> images_;
};

inline constexpr int colour_channels = 3;
inline constexpr int texture_channels = Pyramid::levels * filter_count + colour_channels;
inline constexpr int gradient_channels = 16 * orientation_count;

/// Each cell's mean colour. Lightness counts less than hue, and faint hues are spread out.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap colour_descriptors(const Pyramid& pyramid) {
  const OnUse<Use, LabImage>& lab = pyramid[Pyramid::levels - 1];
  return cell_means(lab[0], 1, colour_channels, [&](int row, Plane& out) {
    const auto a = lab[1].row(row).array();
    const auto b = lab[2].row(row).array();
    out.row(0) = lab[0].row(row) / 25;
    out.row(1) = a / ((a.square() + b.square()).sqrt() + 4).sqrt() / 1.5F;
    out.row(2) = b / ((a.square() + b.square()).sqrt() + 4).sqrt() / 1.5F;
  });
}

/// The logarithms of a filter bank's local energies at three scales, then the colour.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap texture_descriptors(const Pyramid& pyramid) {
  OnUse<Use, FeatureMap> map{pyramid.cell_rows(), pyramid.cell_columns(), {}};
  map.cells.assign(map.rows * map.columns, texture_channels);
  for (int level = 0; level < Pyramid::levels; ++level) {
    map.cells.view().middleCols(Eigen::Index{level} * filter_count, filter_count) =
        filter_energies(pyramid[level], descriptor_cell_side >> level).cells.view();
  }
  map = blurred(std::move(map));
  map.cells.view() = (map.cells.view().array() + 0.2F).log();
  map.cells.view().rightCols(colour_channels) = colour_descriptors(pyramid).cells.view();
  return map;
}

/// Square roots of gradient orientation histograms in 4 x 4 bins around each cell, as in dense
/// SIFT. A bin is 4 pixels wide at `scale` 0, and 8 pixels at 1. Flat areas fade to zero.
template <CompiledOnUse Use = void>
[[nodiscard]] FeatureMap gradient_descriptors(const Pyramid& pyramid, int scale) {
  constexpr int directions = orientation_count;
  OnUse<Use, FeatureMap> bins =
      orientation_energies(pyramid[scale][0], descriptor_cell_side >> scale);
  if (scale > 0) {
    bins = blurred(std::move(bins));
  }
  bins.cells.view() = bins.cells.view().array().sqrt();

  OnUse<Use, FeatureMap> map{bins.rows, bins.columns,
                             Matrix<float>(bins.cells.rows(), gradient_channels)};
  const auto offset = [&](int bin) { return scale == 0 ? bin - 1 : 2 * bin - 3; };
  for (int cell = 0; cell < map.cells.rows(); ++cell) {
    const int row = cell / map.columns;
    const int column = cell % map.columns;
    auto descriptor = map.cells.row(cell);
    for (int bin = 0; bin < 16; ++bin) {
      descriptor.template segment<directions>(Eigen::Index{bin} * directions) =
          nearest_cell(bins, row + offset(bin / 4), column + offset(bin % 4))
              .template head<directions>();
    }
    constexpr float noise_energy = 2;
    descriptor *= 1 / std::sqrt(descriptor.squaredNorm() + noise_energy);
  }
  return map;
}

}  // namespace hades::detail
