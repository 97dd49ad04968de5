// An LP that gains cutting planes round by round. Its bound is worked out here from the solver's
// multipliers, so it holds whatever the solver's tolerances, and also when time ran out.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/rounding.hpp>
#include <hades/polytope/linear_program.hpp>

namespace hades::detail {

/// An inequality counts as violated beyond this margin.
inline constexpr double lp_tolerance = 1e-6;

[[nodiscard]] inline bool is_fractional(double value) {
  return std::min(value, 1 - value) > 1e-9;
}

/// The median magnitude of the non-zero costs, or 1 if there are none.
[[nodiscard]] inline double typical_cost(std::span<const double> costs) {
  std::vector<double> magnitudes;
  for (const double cost : costs) {
    if (cost != 0) {
      magnitudes.push_back(std::abs(cost));
    }
  }
  if (magnitudes.empty()) {
    return 1;
  }
  const auto middle = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

template <LinearProgram Lp>
class CuttingPlaneLp {
 public:
  explicit CuttingPlaneLp(LpProblem program)
      : program_(std::move(program)),
        unit_(typical_cost(program_.costs)),
        lower_(program_.costs.size(), 0),
        upper_(program_.costs.size(), 1),
        idle_solves_(program_.rows.size(), 0),
        first_cut_(std::ssize(program_.rows)),
        lp_(solver_costs()),
        solution_(lower_) {
    lp_.add_rows(program_.rows);
  }

  /// Adds rows that every solution satisfies, and drops cuts that have long been slack.
  void add_cuts(std::vector<LpRow> cuts) {
    drop_idle_cuts();
    lp_.add_rows(cuts);
    std::ranges::move(cuts, std::back_inserter(program_.rows));
    idle_solves_.resize(program_.rows.size(), 0);
  }

  void set_bounds(int column, double lower, double upper) {
    lower_[column] = lower;
    upper_[column] = upper;
    lp_.set_bounds(column, lower, upper);
  }

  /// Never returns `failed`: a solver that fails, or whose multipliers do not prove the optimum
  /// that it claims, is an error.
  LpStatus solve(const Deadline& deadline) {
    const LpStatus status = lp_.solve(deadline.seconds_left());
    require(status != LpStatus::failed, "the LP solver failed numerically");
    if (status == LpStatus::infeasible) {
      bound_ = std::numeric_limits<double>::infinity();
      return status;
    }
    read_solution();
    read_bound();
    if (status == LpStatus::optimal) {
      require_proof();
      count_idle_solves();
    }
    return status;
  }

  /// No point of the LP costs less.
  [[nodiscard]] double bound() const { return after_cancellation<double>(bound_, magnitude_); }
  [[nodiscard]] std::span<const double> solution() const { return solution_; }

  /// Moving the column from its cheaper end to the other raises the bound by this magnitude.
  [[nodiscard]] double reduced_cost(int column) const { return reduced_costs_[column]; }

  [[nodiscard]] bool is_fixed(int column) const { return lower_[column] == upper_[column]; }
  [[nodiscard]] int column_count() const { return static_cast<int>(lower_.size()); }

  /// The size of a typical cost, to which tolerances are relative.
  [[nodiscard]] double unit() const { return unit_; }

 private:
  static constexpr int max_idle_solves = 8;
  static constexpr double solver_unit = 100;
  static constexpr double max_solver_cost = 1e13;

  /// Solvers have absolute tolerances, so they see costs of a fixed typical size.
  [[nodiscard]] std::vector<double> solver_costs() const {
    std::vector<double> costs = program_.costs;
    for (double& cost : costs) {
      cost = std::clamp(cost / unit_ * solver_unit, -max_solver_cost, max_solver_cost);
    }
    return costs;
  }

  void read_solution() {
    const std::span<const double> solution = lp_.solution();
    solution_.resize(solution.size());
    for (int column = 0; column < column_count(); ++column) {
      solution_[column] = std::clamp(solution[column], lower_[column], upper_[column]);
    }
  }

  /// Weak duality: for any multipliers u of the right sign, and d = costs - rows^T * u, the optimum
  /// is at least <u, limits> + the minimum of <d, x> over the box.
  void read_bound() {
    const std::span<const double> duals = lp_.duals();
    reduced_costs_ = program_.costs;
    bound_ = program_.constant;
    magnitude_ = std::abs(bound_);
    for (int index = 0; index < std::ssize(duals); ++index) {
      const LpRow& row = program_.rows[index];
      const double dual = duals[index] / solver_unit * unit_;
      if (dual < 0 || row.equality) {
        bound_ += dual * row.limit;
        magnitude_ += std::abs(dual);
        for (const auto [column, coefficient] : row.terms) {
          reduced_costs_[column] -= dual * coefficient;
        }
      }
    }
    for (int column = 0; column < column_count(); ++column) {
      const double cost = reduced_costs_[column];
      const double least = cost * (cost > 0 ? lower_[column] : upper_[column]);
      bound_ += least;
      magnitude_ += std::abs(least);
    }
    require(std::isfinite(bound_), "the LP solver failed numerically: its bound is ", bound_);
  }

  void require_proof() const {
    double value = program_.constant;
    double magnitude = unit_;
    for (int column = 0; column < column_count(); ++column) {
      const double cost = program_.costs[column] * solution_[column];
      value += cost;
      magnitude += std::abs(cost);
    }
    require(std::abs(value - bound_) <= 100 * lp_tolerance * magnitude,
            "the LP solver failed numerically: it claims the optimum ", value, " but proves ",
            bound_);
  }

  void count_idle_solves() {
    for (auto row = first_cut_; row < std::ssize(program_.rows); ++row) {
      const bool idle = program_.rows[row].slack(solution_) > lp_tolerance;
      idle_solves_[row] = idle ? idle_solves_[row] + 1 : 0;
    }
  }

  void drop_idle_cuts() {
    std::vector<int> dropped;
    auto kept = first_cut_;
    for (auto row = first_cut_; row < std::ssize(program_.rows); ++row) {
      if (idle_solves_[row] > max_idle_solves) {
        dropped.push_back(static_cast<int>(row));
      } else {
        std::swap(program_.rows[kept], program_.rows[row]);
        idle_solves_[kept++] = idle_solves_[row];
      }
    }
    program_.rows.resize(kept);
    idle_solves_.resize(kept);
    lp_.remove_rows(dropped);
  }

  LpProblem program_;
  double unit_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<int> idle_solves_;  ///< For how many solves in a row each cut has been slack.
  std::ptrdiff_t first_cut_;
  Lp lp_;
  std::vector<double> solution_;
  std::vector<double> reduced_costs_;
  double bound_ = -std::numeric_limits<double>::infinity();
  double magnitude_ = 0;  ///< The sum of the absolute terms of the bound.
};

}  // namespace hades::detail
