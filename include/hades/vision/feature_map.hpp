// Dense feature maps of any resolution, and their means over superpixels.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/vision/superpixels.hpp>

namespace hades {

/// A grid of cells that is stretched over the whole image, with a vector in each.
struct FeatureMap {
  int rows = 0;
  int columns = 0;
  Matrix<float> cells{};  ///< One row per cell, in reading order; one column per channel.

  [[nodiscard]] int channels() const { return cells.columns(); }
};

namespace detail {

/// What each cell of a grid contributes to each superpixel's mean, when the grid is interpolated
/// bilinearly at every pixel. A superpixel's weights sum to 1.
class Pooling {
 public:
  template <CompiledOnUse = void>
  Pooling(const Superpixels& superpixels, int grid_rows, int grid_columns)
      : superpixels_(superpixels.count) {
    require(grid_rows > 0 && grid_columns > 0, "a feature map needs at least one cell");
    const std::vector<Blend> down = blends(superpixels.rows, grid_rows);
    const std::vector<Blend> across = blends(superpixels.columns, grid_columns);
    std::vector<std::vector<Stripe>> stripes(superpixels.count);
    for (const Stripe& stripe : superpixels.stripes) {
      stripes[stripe.id].push_back(stripe);
    }
    std::vector<double> sums(static_cast<std::size_t>(grid_rows) * grid_columns);
    for (const std::vector<Stripe>& own : stripes) {
      add_superpixel(own, down, across, grid_columns, sums);
    }
    std::ranges::sort(shares_, {}, &Share::cell);
  }

  [[nodiscard]] int superpixel_count() const { return superpixels_; }

  /// Adds the part of the means that comes from the cells first_cell, first_cell + 1, ..., whose
  /// vectors are the rows of `cells`. A large map can thus be made and pooled piece by piece.
  template <CompiledOnUse Use = void>
  void add(int first_cell, const OnUse<Use, Matrix<float>>& cells, Matrix<float>& means) const {
    auto share = std::ranges::lower_bound(shares_, first_cell, {}, &Share::cell);
    for (; share != shares_.end() && share->cell < first_cell + cells.rows(); ++share) {
      means.row(share->superpixel) += share->weight * cells.row(share->cell - first_cell);
    }
  }

 private:
  struct Share {
    int cell;
    int superpixel;
    float weight;
  };

  /// Along one axis, a pixel takes `fraction` from cell `second` and the rest from `first`.
  struct Blend {
    int first;
    int second;
    double fraction;
  };

  static std::vector<Blend> blends(int pixels, int cells) {
    std::vector<Blend> result(pixels);
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const double place = std::clamp((pixel + 0.5) * cells / pixels - 0.5, 0.0, cells - 1.0);
      const int first = static_cast<int>(place);
      result[pixel] = {first, std::min(first + 1, cells - 1), place - first};
    }
    return result;
  }

  /// `sums` is scratch space, all zero before and after.
  template <CompiledOnUse = void>
  void add_superpixel(std::span<const Stripe> stripes, std::span<const Blend> down,
                      std::span<const Blend> across, int grid_columns, std::vector<double>& sums) {
    const std::size_t first_share = shares_.size();
    double area = 0;
    for (const Stripe& stripe : stripes) {
      const Blend vertical = down[stripe.row];
      const auto deposit = [&](int grid_row, int grid_column, double weight) {
        const int cell = grid_row * grid_columns + grid_column;
        if (sums[cell] == 0 && weight > 0) {
          shares_.push_back({cell, stripe.id, 0});
        }
        sums[cell] += weight;
      };
      // The pixels between the same two cells are taken together.
      for (int column = stripe.begin; column < stripe.end;) {
        const Blend horizontal = across[column];
        double left = 0;
        double right = 0;
        for (; column < stripe.end && across[column].first == horizontal.first; ++column) {
          left += 1 - across[column].fraction;
          right += across[column].fraction;
        }
        deposit(vertical.first, horizontal.first, (1 - vertical.fraction) * left);
        deposit(vertical.first, horizontal.second, (1 - vertical.fraction) * right);
        deposit(vertical.second, horizontal.first, vertical.fraction * left);
        deposit(vertical.second, horizontal.second, vertical.fraction * right);
      }
      area += stripe.length();
    }
    for (Share& share : std::span(shares_).subspan(first_share)) {
      share.weight = static_cast<float>(sums[share.cell] / area);
      sums[share.cell] = 0;
    }
  }

  int superpixels_;
  std::vector<Share> shares_;  ///< Sorted by cell.
};

}  // namespace detail

/// One row per superpixel: the mean of the map over its pixels.
template <detail::CompiledOnUse = void>
[[nodiscard]] Matrix<float> pool(const FeatureMap& map, const Superpixels& superpixels) {
  require(map.cells.rows() == 1.0 * map.rows * map.columns, "a feature map of ", map.rows, " x ",
          map.columns, " cells holds ", map.cells.rows(), " vectors");
  Matrix<float> means(superpixels.count, map.channels());
  detail::Pooling(superpixels, map.rows, map.columns).add(0, map.cells, means);
  return means;
}

}  // namespace hades
