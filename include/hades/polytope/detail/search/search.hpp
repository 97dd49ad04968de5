// Branch-and-cut over any 0/1 formulation: best bound first, with dives, on one warm LP.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/search/branching.hpp>
#include <hades/polytope/detail/search/cutting_plane_lp.hpp>

namespace hades::detail {

/// A minimisation problem as the search sees it. It keeps the best solution that it has met.
///   - `program()`: the first LP.
///   - `separate(x, deadline)`: valid rows that `x` violates. Unless the deadline passes, there is
///     one whenever `x` is integral and no solution.
///   - `round(x)`: tries a solution near `x`; that is `x` itself if it is one.
///   - `best_cost()`: the cost of the best solution, infinite while there is none.
///   - `branching_columns(x)`: fractional columns, the most promising first, if there are any.
template <class F>
concept Formulation =
    requires(F& formulation, std::span<const double> x, const Deadline& deadline) {
      { formulation.program() } -> std::convertible_to<LpProblem>;
      { formulation.separate(x, deadline) } -> std::same_as<std::vector<LpRow>>;
      formulation.round(x);
      { formulation.best_cost() } -> std::floating_point;
      { formulation.branching_columns(x) } -> std::same_as<std::vector<int>>;
    };

/// A solution counts as optimal when its cost is this close to the bound: 1e-7 of the cost or of a
/// typical term `unit`, whichever is smaller, and a little for rounding.
[[nodiscard]] inline double optimality_margin(double cost, double unit) {
  const double size = std::isfinite(cost) ? std::abs(cost) : 0;
  return 1e-7 * std::min(size, unit) + 1e-12 * std::max(size, unit);
}

template <Formulation F, LinearProgram Lp>
class CutSearch {
 public:
  /// `formulation` must outlive the search.
  CutSearch(F& formulation, const Deadline& deadline)
      : formulation_(formulation),
        deadline_(deadline),
        relaxation_(formulation.program()),
        gains_(relaxation_.column_count()) {}

  /// Cuts until no row is violated, without branching. Returns the bound of the relaxation.
  double relax() {
    Branch whole;
    while (solve(whole) && add_cuts()) {
    }
    return whole.bound;
  }

  /// Searches until the best solution is proved optimal or time runs out. Returns a lower bound,
  /// which is infinite if there is no solution.
  double run() {
    open_.emplace();
    while (!open_.empty() && !deadline_.passed()) {
      std::optional<Branch> branch = open_.top();
      open_.pop();
      while (branch) {
        branch = explore(std::move(*branch));
      }
    }
    const double open_bound = open_.empty() ? infinity : open_.top().bound;
    return std::min({formulation_.best_cost(), closed_bound_, open_bound});
  }

  [[nodiscard]] const CuttingPlaneLp<Lp>& relaxation() const { return relaxation_; }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  struct Fixing {
    int column = 0;
    bool value = false;
  };

  /// The fixings made at one step, after those of its ancestors.
  struct Step {
    std::vector<Fixing> fixings;
    std::shared_ptr<const Step> earlier;
  };

  struct Branch {
    double bound = -infinity;
    std::shared_ptr<const Step> last_step{};
    double move = 0;  ///< How far the last fixing moves its column, if that is a split.

    [[nodiscard]] Branch with(std::vector<Fixing> fixings) const {
      return {bound, std::make_shared<const Step>(Step{std::move(fixings), last_step})};
    }
    bool operator<(const Branch& other) const { return bound > other.bound; }
  };

  /// Closes the branch or splits it. Returns the half to dive into.
  std::optional<Branch> explore(Branch branch) {
    const std::vector<int> columns = can_improve(branch) ? tighten(branch) : std::vector<int>{};
    if (columns.empty() || !can_improve(branch)) {
      closed_bound_ = std::min(closed_bound_, branch.bound);
      return std::nullopt;
    }
    branch = branch.with(fixings_by_reduced_cost());
    const std::span<const double> x = relaxation_.solution();
    const int column =
        std::ranges::max(columns, {}, [&](int other) { return gains_.promise(other, x[other]); });
    const double value = x[column];
    const bool nearer = value >= 0.5;
    Branch near = branch.with({{column, nearer}});
    Branch far = branch.with({{column, !nearer}});
    near.move = nearer ? 1 - value : value;
    far.move = 1 - near.move;
    open_.push(std::move(far));
    return near;
  }

  /// Raises the bound of the branch by cuts, until they tail off. Returns the columns to split it
  /// on, or none if nothing more can be done for it.
  std::vector<int> tighten(Branch& branch) {
    enter(branch);
    const int patience = branch.last_step ? 1 : 10;
    int slow_rounds = 0;
    for (int round = 1;; ++round) {
      const double earlier_bound = branch.bound;
      const bool solved = solve(branch);
      if (round == 1 && branch.last_step) {
        record_gain(branch, earlier_bound);
      }
      if (!solved || !can_improve(branch)) {
        return {};
      }
      const double gap = std::min(formulation_.best_cost() - branch.bound, relaxation_.unit());
      slow_rounds = branch.bound - earlier_bound < 0.02 * gap ? slow_rounds + 1 : 0;
      std::vector<int> columns = formulation_.branching_columns(relaxation_.solution());
      const bool finished = (slow_rounds > patience && !columns.empty()) || !add_cuts();
      if (finished || round % 5 == 0) {
        formulation_.round(relaxation_.solution());
      }
      if (finished) {
        return columns;
      }
    }
  }

  void record_gain(const Branch& branch, double earlier_bound) {
    const auto [column, value] = branch.last_step->fixings.front();
    const double rise = std::min(branch.bound, formulation_.best_cost()) - earlier_bound;
    gains_.record(column, value, branch.move, rise / relaxation_.unit());
  }

  /// Whether the LP of the branch was solved to its optimum.
  bool solve(Branch& branch) {
    const LpStatus status = relaxation_.solve(deadline_);
    branch.bound = std::max(branch.bound, relaxation_.bound());
    require(
        status != LpStatus::infeasible || branch.last_step || formulation_.best_cost() == infinity,
        "the LP solver failed numerically: it finds no point where there is a solution");
    return status == LpStatus::optimal && !deadline_.passed();
  }

  bool add_cuts() {
    std::vector<LpRow> cuts = formulation_.separate(relaxation_.solution(), deadline_);
    if (cuts.empty()) {
      return false;
    }
    relaxation_.add_cuts(std::move(cuts));
    return true;
  }

  [[nodiscard]] bool can_improve(const Branch& branch) const {
    const double best = formulation_.best_cost();
    return branch.bound < best - optimality_margin(best, relaxation_.unit());
  }

  /// Gives the LP the fixings of `branch` in place of those that it has.
  void enter(const Branch& branch) {
    for (const Step* step = entered_.get(); step != nullptr; step = step->earlier.get()) {
      for (const Fixing fixing : step->fixings) {
        relaxation_.set_bounds(fixing.column, 0, 1);
      }
    }
    entered_ = branch.last_step;
    for (const Step* step = entered_.get(); step != nullptr; step = step->earlier.get()) {
      for (const auto [column, value] : step->fixings) {
        relaxation_.set_bounds(column, value ? 1 : 0, value ? 1 : 0);
      }
    }
  }

  /// The columns that cannot leave their value in any better solution.
  [[nodiscard]] std::vector<Fixing> fixings_by_reduced_cost() const {
    const double gap = formulation_.best_cost() - relaxation_.bound();
    std::vector<Fixing> fixings;
    for (int column = 0; column < relaxation_.column_count(); ++column) {
      const double cost = relaxation_.reduced_cost(column);
      if (std::abs(cost) >= gap && !relaxation_.is_fixed(column)) {
        fixings.push_back({column, cost < 0});
      }
    }
    return fixings;
  }

  F& formulation_;
  Deadline deadline_;
  CuttingPlaneLp<Lp> relaxation_;
  PseudoCosts gains_;
  std::priority_queue<Branch> open_;
  std::shared_ptr<const Step> entered_;
  double closed_bound_ = infinity;  ///< The least bound of a branch that was given up.
};

}  // namespace hades::detail
