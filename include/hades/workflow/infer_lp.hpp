// The methods `lp` and `exact` for `infer`. Needs Clp (the target hades::lp).
#pragma once

#include <algorithm>
#include <vector>

#include <hades/inference/auto_solver.hpp>
#include <hades/polytope/map_lp.hpp>
#include <hades/workflow/infer.hpp>

namespace hades {

/// `inference_methods`, the LP relaxation, and branch-and-cut from the answer of `auto`.
[[nodiscard]] inline std::vector<InferenceMethod> inference_methods_with_lp() {
  std::vector<InferenceMethod> methods(inference_methods.begin(), inference_methods.end());
  methods.push_back({"lp", [](const PairwiseModel<double>& model, double seconds) {
                       return LpRelaxation<>({.time_limit = std::max(seconds, 0.0)}).solve(model);
                     }});
  methods.push_back({"exact", [](const PairwiseModel<double>& model, double seconds) {
                       const AutoSolver<double> start({.time_limit = seconds / 2});
                       const LpOptions options{.time_limit = std::max(seconds, 0.0)};
                       return BranchAndCut(options, start).solve(model);
                     }});
  return methods;
}

}  // namespace hades
