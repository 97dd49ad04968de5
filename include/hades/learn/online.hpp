// The two learners that add up feature differences as they meet them: stochastic subgradient
// descent and the averaged structured perceptron. Neither has a lower bound. On several ranks, each
// makes a pass over its own examples, and then all take the mean of their weights.
#pragma once

#include <utility>

#include <hades/learn/detail/learner.hpp>
#include <hades/learn/detail/online_run.hpp>

namespace hades {

/// Minimises the structured SVM's objective by steps of 1 / (lambda t) along lambda w - psi, and
/// returns the weighted average of the iterates.
template <Executor E = Serial>
class Subgradient : public detail::Learner<OnlineOptions, E> {
 public:
  explicit Subgradient(OnlineOptions options = {}, E executor = E())
      : detail::Learner<OnlineOptions, E>(std::move(options), std::move(executor)) {}

  using detail::Learner<OnlineOptions, E>::train;

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, OnlineOptions& options) {
      const detail::DifferencesOf<detail::Rival::most_violated, P, E> differences(data);
      return detail::OnlineRun<detail::SubgradientRule>(data, differences, options).solve(observer);
    });
  }
};

/// Adds phi(x, truth) - phi(x, y) for each prediction y that has a loss, and returns the plain
/// average of the iterates. It minimises no objective.
template <Executor E = Serial>
class Perceptron : public detail::Learner<OnlineOptions, E> {
 public:
  explicit Perceptron(OnlineOptions options = {}, E executor = E())
      : detail::Learner<OnlineOptions, E>(std::move(options), std::move(executor)) {}

  using detail::Learner<OnlineOptions, E>::train;

  template <Predictor P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, OnlineOptions& options) {
      const detail::DifferencesOf<detail::Rival::predicted, P, E> differences(data);
      return detail::OnlineRun<detail::PerceptronRule>(data, differences, options).solve(observer);
    });
  }
};

}  // namespace hades
