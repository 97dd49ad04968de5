// Likelihood training by name: the `lbfgs` solver and its objectives.
#pragma once

#include <hades/exec/distributed.hpp>
#include <hades/workflow/piecewise.hpp>
#include <hades/workflow/training_options.hpp>

namespace hades::detail {

template <class P>
inline constexpr bool is_graph_crf = false;
template <class Solver>
inline constexpr bool is_graph_crf<GraphCrf<Solver>> = true;

/// Returns action(the problem under the options' objective), or throws if it has none such.
template <class Value, StructuredProblem P>
Value with_objective(const P& problem, const TrainingOptions& options, auto&& action) {
  if constexpr (is_graph_crf<P>) {
    return action(WithCriterion(problem, options.objective == "pseudolikelihood"
                                             ? GraphCriterion::pseudolikelihood
                                             : GraphCriterion::likelihood));
  } else if constexpr (Probabilistic<P>) {
    require<OptionError>(options.objective == "likelihood", "the objective ", options.objective,
                         " is for graph models");
    return action(problem);
  } else {
    fail<OptionError>("this kind of model has no likelihood, so lbfgs cannot train it");
  }
}

template <StructuredProblem P>
[[nodiscard]] Result solve_likelihood(const P& problem, Examples<P> examples,
                                      const TrainingOptions& options, const LbfgsOptions& lbfgs,
                                      const Distributed& executor, const Observer& observer) {
  if constexpr (is_graph_crf<P>) {
    if (options.objective == "piecewise") {
      return train_piecewise(problem, examples, lbfgs, executor, observer);
    }
  }
  return with_objective<Result>(problem, options, [&](const auto& model) {
    return Lbfgs(lbfgs, executor).train(model, examples, observer);
  });
}

template <StructuredProblem P>
[[nodiscard]] double likelihood_primal(const P& problem, Examples<P> examples,
                                       const TrainingOptions& options, Weights w, double lambda,
                                       const Distributed& executor) {
  return with_objective<double>(problem, options, [&](const auto& model) {
    return evaluate_likelihood(model, examples, w, lambda, options.l1, executor);
  });
}

}  // namespace hades::detail
