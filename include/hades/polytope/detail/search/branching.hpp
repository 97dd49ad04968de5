// Which column to split on: the fractional ones, and what splitting on each has gained so far.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/polytope/detail/search/cutting_plane_lp.hpp>

namespace hades::detail {

/// The fractional columns of `x`, by falling `importance(column)` times distance from 0 and 1.
[[nodiscard]] std::vector<int> fractional_columns(std::span<const double> x,
                                                  std::invocable<int> auto importance) {
  std::vector<std::pair<double, int>> ranked;
  for (int column = 0; column < std::ssize(x); ++column) {
    if (is_fractional(x[column])) {
      const double doubt = std::min(x[column], 1 - x[column]);
      ranked.emplace_back(-doubt * importance(column), column);
    }
  }
  std::ranges::sort(ranked);
  std::vector<int> columns;
  for (const auto& [rank, column] : ranked) {
    columns.push_back(column);
  }
  return columns;
}

/// The mean rise of the bound per unit that a column was moved, down and up. Rises are in units of
/// a typical cost.
class PseudoCosts {
 public:
  explicit PseudoCosts(int column_count) : means_(column_count) {}

  void record(int column, bool upwards, double move, double rise) {
    constexpr double least_move = 0.01;
    constexpr double most_rise = 1e4;  // Stands in for the infinite rise of an empty branch.
    Mean& mean = means_[column][upwards ? 1 : 0];
    const double rate = std::clamp(rise, 0.0, most_rise) / std::max(move, least_move);
    mean.value += (rate - mean.value) / ++mean.count;
  }

  /// The product of the two rises to expect from splitting the column at `value`.
  [[nodiscard]] double promise(int column, double value) const {
    constexpr double least_rise = 1e-4;
    return (least_rise + means_[column][0].value * value) *
           (least_rise + means_[column][1].value * (1 - value));
  }

 private:
  struct Mean {
    double value = 0;
    int count = 0;
  };

  std::vector<std::array<Mean, 2>> means_;
};

}  // namespace hades::detail
