// Energy minimisation through the MAP-MRF LP, with or without connectivity potentials: the
// relaxation with its rounding, and branch-and-cut to a proved optimum.
#pragma once

#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/connected.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/polytope/clp.hpp>
#include <hades/polytope/map_formulation.hpp>
#include <hades/polytope/search.hpp>

namespace hades {

struct LpOptions {
  std::vector<Connectivity> potentials{};

  /// In seconds. The best labelling so far and a valid bound are returned then.
  double time_limit = no_time_limit;

  void validate() const {
    require<OptionError>(time_limit >= 0, "the time limit is ", time_limit,
                         ", expected at least 0");
  }
};

namespace detail {

/// Takes the bound of a search. One that meets the energy within its margin proves it optimal.
inline void accept_bound(MapResult& result, double bound, double unit) {
  const bool proved = bound >= result.energy - optimality_margin(result.energy, unit);
  result.raise_bound(proved ? result.energy : bound);
}

}  // namespace detail

/// Solves the LP over the local polytope and all separator inequalities of the potentials. The
/// bound is its optimum; the labelling is its solution, rounded and repaired.
template <std::floating_point ScalarType = double, LinearProgram Lp = ClpProgram>
class LpRelaxation {
 public:
  using Scalar = ScalarType;

  LpRelaxation() = default;
  explicit LpRelaxation(LpOptions options) : options_(std::move(options)) { options_.validate(); }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const Deadline deadline(options_.time_limit);
    model.validate();
    result_.clear();
    if (model.node_count() == 0) {
      marginals_ = {};
      result_.energy = result_.lower_bound = 0;
      return result_;
    }
    detail::MapFormulation<Scalar> formulation(model, options_.potentials, result_);
    CutSearch<detail::MapFormulation<Scalar>, Lp> search(formulation, deadline);
    const double bound = search.relax();
    const CuttingPlaneLp<Lp>& relaxation = search.relaxation();
    formulation.round(relaxation.solution());
    marginals_ = formulation.marginals(relaxation.solution());
    detail::accept_bound(result_, bound, relaxation.unit());
    return result_;
  }

  /// The fractional solution of the last `solve`: a row for each node, a column for each label.
  [[nodiscard]] const Matrix<double>& marginals() const { return marginals_; }

  [[nodiscard]] std::span<const Connectivity> potentials() const { return options_.potentials; }

 private:
  LpOptions options_;
  MapResult result_;
  Matrix<double> marginals_;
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
    options.validate();
  }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const Deadline deadline(time_limit_);
    result_ = start_.solve(model);
    if (result_.gap() > 0 && !deadline.passed()) {
      detail::MapFormulation<Scalar> formulation(model, potentials(), result_);
      formulation.add_cycle_inequalities();
      CutSearch<detail::MapFormulation<Scalar>, Lp> search(formulation, deadline);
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
