// Conditional maximum likelihood by L-BFGS, or by OWL-QN with an L1 term.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/lbfgs/run.hpp>
#include <hades/learn/detail/resume/data_identity.hpp>
#include <hades/learn/likelihood_objective.hpp>

namespace hades {

template <Executor E = Serial>
class Lbfgs {
 public:
  explicit Lbfgs(LbfgsOptions options = {}, E executor = {})
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  /// Minimises lambda/2 |w|^2 + l1 |w|_1 + 1/M sum_m weight_m (-log p(truth_m | x_m; w)).
  ///
  /// `dual` is the lower bound from strong convexity; there is none if inference is approximate.
  /// A pass is one sweep over the examples. However the run ends, it returns its best weights.
  /// With a `Distributed` executor each rank passes its own examples, and all get the same result.
  template <Probabilistic P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples, Observer observer = {}) const {
    return detail::group_of(executor_).together(
        [&] { return solve(problem, examples, std::move(observer)); });
  }

 private:
  template <Probabilistic P>
  Result solve(const P& problem, Examples<P> examples, Observer observer) const {
    detail::validate_examples(problem, examples, executor_);
    const auto dimension = static_cast<int>(problem.dimension());
    const Group group = detail::group_of(executor_);
    LbfgsOptions options = detail::options_for_run(options_, group);
    detail::validate_start(options.start, dimension);
    require<OptionError>(options.frozen >= 0 && options.frozen <= dimension, "cannot freeze ",
                         options.frozen, " of ", dimension, " weights");
    options.signs = detail::signs_for(problem, std::move(options.signs));
    if (!options.start.empty()) {
      detail::project(options.start, options.signs);
    }
    options.checkpoint =
        detail::tied_to_run(options.checkpoint, options.settings(), problem, examples, executor_);
    detail::Monitor monitor(options.stop, std::move(observer), group);
    detail::Decorrelator decorrelator;
    if constexpr (HasLinearBlock<P>) {
      // Mixing the weights would move those that must stay at zero or at their start.
      if (options.precondition && options.l1 == 0 && options.signs.empty() && options.frozen == 0) {
        decorrelator = {problem, examples, group};
      }
    }
    detail::LikelihoodSum<P, E> data_term(problem, examples, options.shards, executor_);
    return detail::LbfgsRun(std::move(options), std::ref(data_term), {dimension, executor_},
                            std::move(decorrelator), std::move(monitor))
        .solve();
  }

  LbfgsOptions options_;
  E executor_;
};

}  // namespace hades
