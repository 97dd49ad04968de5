// Binds a problem and its examples to every learner that can be chosen by name.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/online.hpp>
#include <hades/workflow/likelihood_task.hpp>
#include <hades/workflow/train.hpp>

namespace hades {

namespace detail {

template <Predictor P>
std::vector<Result> solve_by_name(const P& problem, Examples<P> examples,
                                  const TrainingDefaults& defaults, const TrainingOptions& options,
                                  const Observer& observer) {
  const std::vector<double> lambdas = options.lambdas_or(defaults);
  if (options.solver == "bcfw") {
    // Each thread takes a weight vector's memory, and more than a batch cannot help.
    const BcfwOptions bcfw = options.bcfw(defaults);
    const Threads threads(std::min(Threads::resolve(options.threads), bcfw.batch_size));
    return Bcfw(bcfw, options.named_schedule(), threads)
        .train_path(problem, examples, lambdas, observer);
  }
  const Threads threads(options.threads);
  const Stopping stop = options.stopping(defaults);
  std::vector<Result> results;
  for (const double lambda : lambdas) {
    const OnlineOptions online{.lambda = lambda, .stop = stop, .seed = options.seed};
    if (options.uses_likelihood()) {
      const LbfgsOptions lbfgs{.lambda = lambda, .l1 = options.l1, .stop = stop};
      results.push_back(solve_likelihood(problem, examples, options, lbfgs, threads, observer));
    } else if (options.solver == "subgradient") {
      results.push_back(Subgradient(online, threads).train(problem, examples, observer));
    } else if (options.solver == "perceptron") {
      results.push_back(Perceptron(online, threads).train(problem, examples, observer));
    } else {
      results.push_back(CuttingPlane({.lambda = lambda, .stop = stop}, threads)
                            .train(problem, examples, observer));
    }
  }
  return results;
}

}  // namespace detail

/// The problem and the examples must outlive the task. The caller fills in the accuracies.
template <Predictor P>
[[nodiscard]] TrainingTask make_task(const P& problem, Examples<P> examples,
                                     TrainingDefaults defaults = {}) {
  // The passes that a run needs grow as its examples get fewer.
  constexpr double least_steps = 30'000;
  defaults.max_passes =
      std::max(defaults.max_passes, std::ceil(least_steps / std::max<double>(1, examples.size())));
  TrainingTask task{.defaults = defaults};
  task.solve = [&problem, examples, defaults](const TrainingOptions& options,
                                              const Observer& observer) {
    return detail::solve_by_name(problem, examples, defaults, options, observer);
  };
  task.primal = [&problem, examples, defaults](const TrainingOptions& options) -> Measure {
    const double lambda = options.lambdas_or(defaults).front();
    return [&problem, examples, lambda, options, threads = Threads(options.threads)](Weights w) {
      if (options.uses_likelihood()) {
        return detail::likelihood_primal(problem, examples, options, w, lambda, threads);
      }
      return evaluate_primal(problem, examples, w, lambda, threads).found;
    };
  };
  return task;
}

}  // namespace hades
