// The methods `lp` and `exact` for `infer`. Needs Clp (the target hades::lp).
#pragma once

#include <vector>

#include <hades/inference/auto_solver.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/map_lp.hpp>
#include <hades/workflow/infer.hpp>

namespace hades {

namespace detail {

/// TRW-S climbs towards the same bound far sooner. That spares the LP where it proves its answer,
/// and leaves a good one where the LP runs out of time.
inline MapResult minimise_by_relaxation(const DoubleModel& model, double seconds) {
  const Deadline deadline(seconds);
  MapResult result = Trws<double>({.max_sweeps = 100, .time_limit = seconds / 2}).solve(model);
  if (!closes_gap<double>(result.lower_bound, result.energy)) {
    result.absorb(LpRelaxation<>({.time_limit = deadline.seconds_left()}).solve(model));
  }
  return result;
}

inline MapResult minimise_exactly(const DoubleModel& model, double seconds) {
  const AutoSolver<double> start({.time_limit = seconds / 2});
  return BranchAndCut({.time_limit = seconds}, start).solve(model);
}

}  // namespace detail

/// `inference_methods`, the LP relaxation, and branch-and-cut from the answer of `auto`.
[[nodiscard]] inline std::vector<InferenceMethod> inference_methods_with_lp() {
  std::vector<InferenceMethod> methods(inference_methods.begin(), inference_methods.end());
  methods.push_back({name_of(MethodId::lp), detail::minimise_by_relaxation});
  methods.push_back({name_of(MethodId::exact), detail::minimise_exactly});
  return methods;
}

}  // namespace hades
