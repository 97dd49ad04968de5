// Block-coordinate Frank-Wolfe with hierarchical decoding: the default learner.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <hades/core/explain.hpp>
#include <hades/exec/serial.hpp>
#include <hades/learn/bcfw_run.hpp>
#include <hades/learn/feature_block.hpp>
#include <hades/learn/output_block.hpp>
#include <hades/schedule/adaptive.hpp>

namespace hades {

/// Minimises lambda/2 |w|^2 + 1/M sum_m weight_m max_y [loss(truth_m, y) - <w, psi_m(y)>], where
/// psi_m(y) = phi(x_m, truth_m) - phi(x_m, y), by raising the dual one example at a time.
///
/// A solver holds no state: every call starts afresh, and calls may overlap.
template <Schedule S = Adaptive, Executor E = Serial>
class Bcfw {
 public:
  explicit Bcfw(BcfwOptions options = {}, S schedule = {}, E executor = E())
      : options_(std::move(options)),
        schedule_(std::move(schedule)),
        executor_(std::move(executor)) {
    options_.validate();
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return std::move(train_path(problem, examples, {options_.lambda}, observer).front());
  }

  template <class P>
    requires(!StructuredProblem<P>)
  Result train(const P& /*problem*/, const auto&... /*rest*/) const {
    explain_problem<P>();
    return {};
  }

  /// One result for each of `lambdas`, in their order, in place of `options.lambda`. They are
  /// solved from the largest down, each from the dual state that the one before left.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    require<OptionError>(!lambdas.empty(), "there is no lambda to train with");
    std::ranges::for_each(lambdas, validate_lambda);
    validate_examples(problem, examples, executor_);
    if constexpr (HasValue<OracleOf<P>, OutputOf<P>> && std::equality_comparable<OutputOf<P>>) {
      if (options_.cache_size > 0) {
        return solve_path<detail::OutputBlock<OutputOf<P>>>(problem, examples, lambdas, observer);
      }
    }
    return solve_path<detail::FeatureBlock>(problem, examples, lambdas, observer);
  }

  [[nodiscard]] const E& executor() const { return executor_; }

 private:
  template <class Block, StructuredProblem P>
  std::vector<Result> solve_path(const P& problem, Examples<P> examples,
                                 const std::vector<double>& lambdas,
                                 const Observer& observer) const {
    std::vector<std::size_t> order(lambdas.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t index) { return lambdas[index]; });

    BcfwOptions options = options_;
    options.lambda = lambdas[order.front()];
    detail::BcfwRun<P, S, E, Block> run(problem, examples, options, schedule_, executor_);
    std::vector<Result> results(lambdas.size());
    for (const std::size_t index : order) {
      if (lambdas[index] < run.update().lambda()) {
        run.update().lower_lambda(lambdas[index]);
      }
      results[index] = run.solve(observer);
    }
    return results;
  }

  BcfwOptions options_;
  S schedule_;
  E executor_;
};

}  // namespace hades
