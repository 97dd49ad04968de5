// The choice of lambda on validation data.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <hades/learn/bcfw.hpp>

namespace hades {

struct LambdaChoice {
  double lambda = 0;
  /// Of training with `lambda`. If any candidate was cut short, so was the choice, and
  /// `termination` says by what.
  Result result;
  std::vector<double> candidates{};  ///< All lambdas, in the order given.
  /// The validation loss of each candidate; infinite for one that a stop kept from starting.
  std::vector<double> losses{};
  std::vector<double> unfinished{};  ///< The candidates that a stop or the time limit cut short.
};

/// The weighted mean loss of the predictions.
template <Predictor P, Executor E = Serial>
[[nodiscard]] double mean_loss(const P& problem, Examples<P> examples, Weights w,
                               const E& executor = {}) {
  std::vector<double> losses(examples.size());
  detail::for_each_example(
      executor, static_cast<int>(examples.size()), [&](int index, int /*worker*/) {
        const auto& [input, truth, weight] = examples[index];
        losses[index] = weight * problem.loss(truth, problem.predict(w, input));
      });
  return std::accumulate(losses.begin(), losses.end(), 0.0) / std::ssize(examples);
}

namespace detail {

/// Of `results`, one per lambda, the one whose weights have the least `loss`. A tie goes to the
/// larger lambda.
[[nodiscard]] inline LambdaChoice best_of(const std::vector<double>& lambdas,
                                          std::vector<Result> results,
                                          std::invocable<Weights> auto&& loss) {
  LambdaChoice choice{.result = {}, .candidates = lambdas};
  std::size_t best = 0;
  std::optional<Termination> cut_by;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Result& result = results[index];
    const bool stopped = result.termination == Termination::stop_requested;
    choice.losses.push_back(stopped && result.passes == 0 ? std::numeric_limits<double>::infinity()
                                                          : loss(Weights(result.weights)));
    if (std::pair(choice.losses[index], -lambdas[index]) <
        std::pair(choice.losses[best], -lambdas[best])) {
      best = index;
    }
    if (is_cut_short(result.termination)) {
      choice.unfinished.push_back(lambdas[index]);
      cut_by = stopped ? result.termination : cut_by.value_or(result.termination);
    }
  }
  choice.lambda = lambdas[best];
  choice.result = std::move(results[best]);
  choice.result.termination = cut_by.value_or(choice.result.termination);
  return choice;
}

}  // namespace detail

/// Trains along the path of `lambdas` with warm starts, and keeps the weights with the least mean
/// loss on `validation`.
template <Schedule S, Executor E, Predictor P>
[[nodiscard]] LambdaChoice choose_lambda(const Bcfw<S, E>& solver, const P& problem,
                                         Examples<P> training, Examples<P> validation,
                                         const std::vector<double>& lambdas) {
  require(!validation.empty(), "there are no validation examples");
  detail::validate_examples(problem, validation, solver.executor());
  return detail::best_of(lambdas, solver.train_path(problem, training, lambdas), [&](Weights w) {
    return mean_loss(problem, validation, w, solver.executor());
  });
}

}  // namespace hades
