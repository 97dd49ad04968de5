// Conditional maximum likelihood by L-BFGS, or by OWL-QN with an L1 term.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <hades/learn/detail/lbfgs/run.hpp>
#include <hades/learn/detail/learner.hpp>
#include <hades/learn/likelihood_objective.hpp>

namespace hades {

template <Executor E = Serial>
class Lbfgs : public detail::Learner<LbfgsOptions, E> {
 public:
  explicit Lbfgs(LbfgsOptions options = {}, E executor = {})
      : detail::Learner<LbfgsOptions, E>(std::move(options), std::move(executor)) {}

  using detail::Learner<LbfgsOptions, E>::train;

  /// Minimises lambda/2 |w|^2 + l1 |w|_1 + 1/M sum_m weight_m (-log p(truth_m | x_m; w)).
  ///
  /// `dual` is the lower bound from strong convexity; there is none if inference is approximate.
  /// A pass is one sweep over the examples. However the run ends, it returns its best weights.
  /// With a `Distributed` executor each rank passes its own examples, and all get the same result.
  template <Probabilistic P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, LbfgsOptions& options) {
      detail::prepare_run(data, options);
      detail::Decorrelator<> decorrelator;
      if constexpr (HasLinearBlock<P>) {
        // Mixing the weights would move those that must stay at zero or at their start.
        if (options.precondition && options.l1 == 0 && options.signs.empty() &&
            options.frozen == 0) {
          decorrelator = {problem, examples, data.group()};
        }
      }
      detail::LikelihoodSum<P, E> data_term(problem, examples, options.shards, data.executor);
      return detail::LbfgsRun<>(options, std::ref(data_term), {data.dimension(), data.executor},
                                std::move(decorrelator), {options.stop, observer, data.group()})
          .solve();
    });
  }
};

}  // namespace hades
