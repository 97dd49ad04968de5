// The dual simplex method of COIN-OR Clp as a LinearProgram.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <ClpSimplex.hpp>

#include <hades/polytope/linear_program.hpp>

namespace hades {

class ClpProgram {
 public:
  explicit ClpProgram(std::span<const double> costs) {
    simplex_.setLogLevel(0);
    simplex_.scaling(0);  // The coefficients are small integers.
    simplex_.setPerturbation(always_perturb);
    const std::vector<CoinBigIndex> starts(costs.size() + 1, 0);
    const std::vector<double> ones(costs.size(), 1);
    simplex_.loadProblem(static_cast<int>(costs.size()), 0, starts.data(), nullptr, nullptr,
                         nullptr, ones.data(), costs.data(), nullptr, nullptr);
  }

  void add_rows(std::span<const LpRow> rows) {
    std::vector<CoinBigIndex> starts{0};
    std::vector<int> columns;
    std::vector<double> coefficients;
    std::vector<double> lower;
    std::vector<double> upper;
    for (const LpRow& row : rows) {
      for (const auto [column, coefficient] : row.terms) {
        columns.push_back(column);
        coefficients.push_back(coefficient);
      }
      starts.push_back(static_cast<CoinBigIndex>(columns.size()));
      lower.push_back(row.equality ? row.limit : -COIN_DBL_MAX);
      upper.push_back(row.limit);
    }
    simplex_.addRows(static_cast<int>(rows.size()), lower.data(), upper.data(), starts.data(),
                     columns.data(), coefficients.data());
  }

  void remove_rows(std::span<const int> indices) {
    simplex_.deleteRows(static_cast<int>(indices.size()), indices.data());
  }

  void set_bounds(int column, double lower, double upper) {
    simplex_.setColumnBounds(column, lower, upper);
  }

  LpStatus solve(double seconds) {
    simplex_.setMaximumWallSeconds(std::isfinite(seconds) ? std::max(seconds, 0.0) : -1);
    simplex_.dual();
    if (simplex_.isProvenOptimal()) {
      return LpStatus::optimal;
    }
    if (simplex_.isProvenPrimalInfeasible()) {
      return LpStatus::infeasible;
    }
    return simplex_.isIterationLimitReached() ? LpStatus::out_of_time : LpStatus::failed;
  }

  [[nodiscard]] std::span<const double> solution() const {
    return {simplex_.getColSolution(), static_cast<std::size_t>(simplex_.getNumCols())};
  }
  [[nodiscard]] std::span<const double> duals() const {
    return {simplex_.getRowPrice(), static_cast<std::size_t>(simplex_.getNumRows())};
  }

 private:
  static constexpr int always_perturb = 50;

  ClpSimplex simplex_;
};

static_assert(LinearProgram<ClpProgram>);

}  // namespace hades
