// SLIC superpixels (Achanta et al., 2012): k-means on colour and position, in which each centre
// competes only for the pixels near it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/vision/detail/connect.hpp>
#include <hades/vision/lab.hpp>
#include <hades/vision/regions.hpp>
#include <hades/vision/superpixels.hpp>

namespace hades {

struct SlicOptions {
  int count = 300;         ///< About this many superpixels.
  float compactness = 15;  ///< The colour distance that weighs as much as one grid step.
  int iterations = 10;

  void validate() const {
    constexpr int max_count = 100'000;
    require<OptionError>(count >= 1 && count <= max_count,
                         "the superpixel count must be from 1 to ", max_count, ", not ", count);
    require<OptionError>(compactness > 0 && compactness <= 1e6F,
                         "the compactness must be above 0 and at most 1e6, not ", compactness);
    require<OptionError>(iterations >= 1 && iterations <= 1000,
                         "SLIC takes 1 to 1000 iterations, not ", iterations);
  }
};

namespace detail {

class Slic {
 public:
  /// Starts with the centres on a regular grid.
  Slic(const LabImage& lab, const SlicOptions& options)
      : lab_(lab),
        rows_(lab[0].rows()),
        columns_(lab[0].columns()),
        distances_(rows_, columns_),
        owners_(rows_, columns_) {
    const double step = std::max(1.0, std::sqrt(1.0 * rows_ * columns_ / options.count));
    const auto cells_along = [&](int side) {
      return std::clamp(static_cast<int>(std::lround(side / step)), 1, options.count);
    };
    const int down = cells_along(rows_);
    const int across = cells_along(columns_);
    const float height = static_cast<float>(rows_) / static_cast<float>(down);
    const float width = static_cast<float>(columns_) / static_cast<float>(across);
    reach_ = static_cast<int>(std::ceil(std::max(height, width)));
    spatial_weight_ = options.compactness * options.compactness / (height * width);
    for (int cell = 0; cell < down * across; ++cell) {
      const int grid_row = cell / across;
      const float y = (static_cast<float>(grid_row) + 0.5F) * height - 0.5F;
      const float x = (static_cast<float>(cell % across) + 0.5F) * width - 0.5F;
      const auto at = [&](const Plane& plane) {
        return plane(static_cast<int>(y), std::min(static_cast<int>(x), columns_ - 1));
      };
      centres_.push_back({at(lab[0]), at(lab[1]), at(lab[2]), x, y});
    }
  }

  /// Gives each pixel to the nearest centre in reach. The clusters need not be connected or used.
  void assign(Superpixels& clusters) {
    std::ranges::fill(distances_.values(), std::numeric_limits<std::int32_t>::max());
    for (int id = 0; id < std::ssize(centres_); ++id) {
      claim_window(id);
    }
    clusters.rows = rows_;
    clusters.columns = columns_;
    clusters.count = static_cast<int>(centres_.size());
    collect_stripes(clusters.stripes);
  }

  void move_centres(const Superpixels& clusters) {
    const std::vector<PixelRegion> regions = measure_regions(clusters, lab_);
    for (int id = 0; id < clusters.count; ++id) {
      if (const PixelRegion& region = regions[id]; region.area() > 0) {
        const Eigen::Vector3f colour = region.colour().cast<float>();
        centres_[id] = {colour[0], colour[1], colour[2], static_cast<float>(region.x()),
                        static_cast<float>(region.y())};
      }
    }
  }

 private:
  struct Centre {
    float lightness;
    float a;
    float b;
    float x;
    float y;
  };

  /// The window is widened to whole vectors, so that its rows need no scalar remainder.
  void claim_window(int id) {
    constexpr int lanes = 16;
    const Centre centre = centres_[id];
    const int width = std::min(columns_, (2 * reach_ + lanes - 1) / lanes * lanes);
    const int left = std::clamp(static_cast<int>(centre.x) + 1 - width / 2, 0, columns_ - width);
    column_costs_.resize(width);
    for (int column = 0; column < width; ++column) {
      column_costs_[column] = spatial_cost(left + column, centre.x);
    }
    const int middle = static_cast<int>(std::lround(centre.y));
    const int bottom = std::min(rows_ - 1, middle + reach_);
    for (int row = std::max(0, middle - reach_); row <= bottom; ++row) {
      claim_row(id, row, left, &distances_(row, left), &owners_(row, left));
    }
  }

  /// Non-negative floats order as their bits do, and comparing those vectorises on any processor.
  void claim_row(int id, int row, int left, std::int32_t* __restrict distances,
                 int* __restrict owners) const {
    const Centre centre = centres_[id];
    const float row_cost = spatial_cost(row, centre.y);
    const float* lightness = &lab_[0](row, left);
    const float* a = &lab_[1](row, left);
    const float* b = &lab_[2](row, left);
    for (std::size_t column = 0; column < column_costs_.size(); ++column) {
      const auto distance = std::bit_cast<std::int32_t>(
          row_cost + column_costs_[column] + square(lightness[column] - centre.lightness) +
          square(a[column] - centre.a) + square(b[column] - centre.b));
      const int closer = -static_cast<int>(distance < distances[column]);
      owners[column] = (id & closer) | (owners[column] & ~closer);
      distances[column] = std::min(distance, distances[column]);
    }
  }

  void collect_stripes(std::vector<Stripe>& stripes) const {
    stripes.clear();
    std::vector<int> starts(columns_ + 1);
    for (int row = 0; row < rows_; ++row) {
      const int* owners = &owners_(row, 0);
      const int columns = columns_;
      int count = 1;
      for (int column = 1; column < columns; ++column) {
        starts[count] = column;
        count += owners[column] != owners[column - 1] ? 1 : 0;
      }
      starts[count] = columns;
      for (int index = 0; index < count; ++index) {
        stripes.push_back({row, starts[index], starts[index + 1], owners[starts[index]]});
      }
    }
  }

  static float square(float value) { return value * value; }

  [[nodiscard]] float spatial_cost(int pixel, float centre) const {
    return spatial_weight_ * square(static_cast<float>(pixel) - centre);
  }

  const LabImage& lab_;
  int rows_;
  int columns_;
  int reach_ = 0;
  float spatial_weight_ = 0;
  std::vector<Centre> centres_;
  std::vector<float> column_costs_;
  Matrix<std::int32_t> distances_;  ///< The bits of each pixel's squared distance to its owner.
  Matrix<int> owners_;
};

}  // namespace detail

/// Superpixels that are each 4-connected, numbered in the order of their first pixels. Time and
/// memory are linear in the pixels.
[[nodiscard]] inline Superpixels slic(const LabImage& lab, const SlicOptions& options = {}) {
  options.validate();
  require(!lab[0].empty(), "the image has no pixels");
  Superpixels clusters;
  {
    detail::Slic search(lab, options);
    search.assign(clusters);
    for (int iteration = 1; iteration < options.iterations; ++iteration) {
      search.move_centres(clusters);
      search.assign(clusters);
    }
  }
  const double mean_area = 1.0 * clusters.rows * clusters.columns / clusters.count;
  return detail::make_connected(std::move(clusters), lab, mean_area / 4);
}

}  // namespace hades
