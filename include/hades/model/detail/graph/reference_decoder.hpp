// The one decoder that measures a graph CRF's primal, whichever trains it. A weak solver then
// cannot make the primal look small, and the traces of two solvers can be compared.
#pragma once

#include <concepts>
#include <span>

#include <hades/inference/icm.hpp>
#include <hades/inference/max_product.hpp>

namespace hades::detail {

/// Runs TRW-S. Where its bound leaves room, belief propagation follows, which often labels a
/// frustrated model better, and ICM polishes the better answer. All have their default options.
template <std::floating_point Scalar>
class ReferenceDecoder {
 public:
  /// `truth` has a valid label for every node. The result's bound is that of `solver`, unless the
  /// model was solved.
  template <MapSolver Solver>
  const MapResult& solve(const PairwiseModel<Scalar>& model, std::span<const int> truth,
                         Solver& solver) {
    double own_bound = no_bound;
    if (may_prove_bounds(solver)) {
      result_ = solver.solve(model);
      if (result_.gap() == 0) {
        return result_;
      }
      own_bound = result_.lower_bound;
    }
    if (!is_default_trws(solver)) {
      result_ = passing_.solve(model, {}, true);
    }
    if (result_.gap() == 0) {
      return result_;
    }
    const double hinge = model.energy(truth) - result_.energy;
    if (result_.gap() > negligible_share * hinge) {
      result_.absorb(passing_.solve(model, {}, false));
      result_.absorb(icm_.improve(model, result_.labels));
    }
    result_.lower_bound = no_bound;
    result_.raise_bound(own_bound);
    return result_;
  }

 private:
  /// Of the hinge. A second method takes as long as the first, and cannot gain more than the gap.
  static constexpr double negligible_share = 0.01;

  MaxProduct<Scalar> passing_;
  Icm<Scalar> icm_;
  MapResult result_;
};

}  // namespace hades::detail
