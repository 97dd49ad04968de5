// The two learners that add up feature differences as they meet them: stochastic subgradient
// descent and the averaged structured perceptron. Neither has a lower bound. On several ranks, each
// makes a pass over its own examples, and then all take the mean of their weights.
#pragma once

#include <utility>

#include <hades/learn/detail/online_run.hpp>

namespace hades {

/// Minimises the structured SVM's objective by steps of 1 / (lambda t) along lambda w - psi, and
/// returns the weighted average of the iterates.
template <Executor E = Serial>
class Subgradient {
 public:
  explicit Subgradient(OnlineOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return detail::train_online<detail::SubgradientRule>(problem, examples, options_, executor_,
                                                         observer);
  }

 private:
  OnlineOptions options_;
  E executor_;
};

/// Adds phi(x, truth) - phi(x, y) for each prediction y that has a loss, and returns the plain
/// average of the iterates. It minimises no objective.
template <Executor E = Serial>
class Perceptron {
 public:
  explicit Perceptron(OnlineOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <Predictor P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return detail::train_online<detail::PerceptronRule>(problem, examples, options_, executor_,
                                                        observer);
  }

 private:
  OnlineOptions options_;
  E executor_;
};

}  // namespace hades
