// Energy minimisation through the MAP-MRF LP, with or without connectivity potentials: the
// relaxation with its rounding, and branch-and-cut to a proved optimum.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/connected.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/polytope/clp.hpp>
#include <hades/polytope/detail/map/map_formulation.hpp>
#include <hades/polytope/detail/search/search.hpp>

namespace hades {

struct LpOptions {
  std::vector<Connectivity> potentials{};

  /// In seconds. The best labelling so far and a valid bound are returned then.
  double time_limit = no_time_limit;
};

namespace detail {

/// Takes the bound of a search. One that meets the energy within its margin proves it optimal.
inline void accept_bound(MapResult& result, double bound, double unit) {
  const bool proved = bound >= result.energy - optimality_margin(result.energy, unit);
  result.raise_bound(proved ? result.energy : bound);
}

/// Building an LP and handing it to the solver cannot be interrupted, so it is not begun in vain.
template <class Scalar>
[[nodiscard]] bool has_time_for_lp(const PairwiseModel<Scalar>& model, const Deadline& deadline) {
  constexpr double seconds_per_column = 1e-6;
  return deadline.seconds_left() > seconds_per_column * LocalPolytope::column_count(model);
}

}  // namespace detail

/// Solves the LP over the local polytope and all separator inequalities of the potentials. The
/// bound is its optimum; the labelling is its solution, rounded and repaired. If the time limit
/// is too short to set the LP up, all come from TRW-S.
template <std::floating_point ScalarType = double, LinearProgram Lp = ClpProgram>
class LpRelaxation {
 public:
  using Scalar = ScalarType;

  LpRelaxation() = default;
  explicit LpRelaxation(LpOptions options) : options_(std::move(options)) {
    detail::validate_time_limit(options_.time_limit);
  }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(options_.time_limit);
    model.validate();
    result_.clear();
    marginals_ = {};
    if (model.node_count() == 0 || !detail::has_time_for_lp(model, deadline)) {
      const Trws<Scalar> trws({.time_limit = deadline.seconds_left()});
      result_ = Connected(options_.potentials, trws).solve(model);
      shares_.reset(model, result_.labels);
      return result_;
    }
    detail::MapFormulation<Scalar> formulation(model, options_.potentials, result_);
    detail::CutSearch<detail::MapFormulation<Scalar>, Lp> search(formulation, deadline);
    const double bound = search.relax();
    const detail::CuttingPlaneLp<Lp>& relaxation = search.relaxation();
    formulation.round(relaxation.solution());
    shares_ = formulation.marginals(relaxation.solution());
    detail::accept_bound(result_, bound, relaxation.unit());
    return result_;
  }

  /// The fractional solution of the last `solve`: a row for each node, a column for each label.
  [[nodiscard]] const Matrix<double>& marginals() const {
    if (marginals_.empty()) {
      fill_marginals();
    }
    return marginals_;
  }

  [[nodiscard]] std::span<const Connectivity> potentials() const { return options_.potentials; }

 private:
  void fill_marginals() const {
    std::size_t labels = 0;
    for (int node = 0; node < shares_.node_count(); ++node) {
      labels = std::max(labels, shares_[node].size());
    }
    marginals_.assign(shares_.node_count(), static_cast<int>(labels));
    for (int node = 0; node < shares_.node_count(); ++node) {
      std::ranges::copy(shares_[node], &marginals_(node, 0));
    }
  }

  LpOptions options_;
  MapResult result_;
  Marginals shares_;
  /// Filled on demand, since one node of many labels makes it far larger than `shares_`.
  mutable Matrix<double> marginals_;
};

/// Finds the least energy and proves it. `Start` gives the first labelling and bound; if those
/// meet, after repair, no LP is built.
template <MapSolver Start = Trws<double>, LinearProgram Lp = ClpProgram>
class BranchAndCut {
 public:
  using Scalar = typename Start::Scalar;

  BranchAndCut() = default;
  explicit BranchAndCut(const LpOptions& options, Start start = Start{})
      : start_(options.potentials, std::move(start)), time_limit_(options.time_limit) {
    detail::validate_time_limit(time_limit_);
  }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(time_limit_);
    result_ = start_.solve(model);
    if (result_.gap() > 0 && detail::has_time_for_lp(model, deadline)) {
      detail::MapFormulation<Scalar> formulation(model, potentials(), result_);
      formulation.add_cycle_inequalities();
      detail::CutSearch<detail::MapFormulation<Scalar>, Lp> search(formulation, deadline);
      const double bound = search.run();
      detail::accept_bound(result_, bound, search.relaxation().unit());
    }
    return result_;
  }

  [[nodiscard]] std::span<const Connectivity> potentials() const { return start_.potentials(); }

 private:
  Connected<Start> start_;
  double time_limit_ = no_time_limit;
  MapResult result_;
};

}  // namespace hades
