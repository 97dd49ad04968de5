// Binds a problem and its examples to every learner that can be chosen by name.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/exec/distributed.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/online.hpp>
#include <hades/workflow/detail/likelihood_task.hpp>
#include <hades/workflow/train.hpp>

namespace hades {

namespace detail {

template <Predictor P>
std::vector<Result> solve_with_bcfw(const P& problem, Examples<P> examples,
                                    const TrainingDefaults& defaults,
                                    const TrainingOptions& options, const Group& group,
                                    const Observer& observer) {
  const std::vector<double> lambdas = options.lambdas_or(defaults);
  const BcfwOptions bcfw = options.bcfw(defaults);
  // Each thread takes a weight vector's memory, and more than a batch cannot help.
  const int batch_size = bcfw.batch_size > 0 ? bcfw.batch_size : largest_usual_batch;
  const Distributed executor(group,
                             Threads(std::min(Threads::resolve(options.threads), batch_size)));
  if (options.sharding().count(group) > 1) {
    return CoDBcfw(bcfw, options.sharding(), options.named_schedule(), executor)
        .train_path(problem, examples, lambdas, observer);
  }
  return Bcfw(bcfw, options.named_schedule(), executor)
      .train_path(problem, examples, lambdas, observer);
}

/// With a learner that solves each lambda afresh.
template <Predictor P>
std::vector<Result> solve_in_turn(const P& problem, Examples<P> examples,
                                  const TrainingDefaults& defaults, const TrainingOptions& options,
                                  const Group& group, const Observer& observer) {
  const Distributed executor(group, Threads(options.threads));
  const Stopping stop = options.stopping(defaults);
  const auto solve = [&](double lambda, const Checkpoint& checkpoint) {
    if (options.uses_likelihood()) {
      const LbfgsOptions lbfgs{.lambda = lambda,
                               .l1 = options.l1,
                               .stop = stop,
                               .start = options.start,
                               .checkpoint = checkpoint};
      return solve_likelihood(problem, examples, options, lbfgs, executor, observer);
    }
    if (options.solver_id() == SolverId::cutting_plane) {
      return CuttingPlane({.lambda = lambda, .stop = stop, .checkpoint = checkpoint}, executor)
          .train(problem, examples, observer);
    }
    const OnlineOptions online{.lambda = lambda,
                               .stop = stop,
                               .seed = options.seed,
                               .start = options.start,
                               .checkpoint = checkpoint};
    return options.solver_id() == SolverId::subgradient
               ? Subgradient(online, executor).train(problem, examples, observer)
               : Perceptron(online, executor).train(problem, examples, observer);
  };
  Stages<> stages("lambdas in turn", options.checkpoint, group, problem.dimension());
  std::vector<Result> results;
  for (const double lambda : options.lambdas_or(defaults)) {
    results.push_back(stages.next([&](const Checkpoint& stage) { return solve(lambda, stage); }));
  }
  return results;
}

}  // namespace detail

/// The problem and the examples must outlive the task. The caller fills in the accuracies. In a
/// group, each rank makes a task of its own examples.
template <Predictor P>
[[nodiscard]] TrainingTask make_task(const P& problem, Examples<P> examples,
                                     TrainingDefaults defaults = {}, const Group& group = {}) {
  // The passes that a run needs grow as its examples get fewer.
  constexpr double least_steps = 30'000;
  const double count = std::max(1.0, group.total(static_cast<double>(examples.size())));
  defaults.max_passes = std::max(defaults.max_passes, std::ceil(least_steps / count));
  TrainingTask task{.defaults = defaults, .group = group};
  task.solve = [=, &problem](const TrainingOptions& options, const Observer& observer) {
    const auto solve = options.uses_bcfw() ? detail::solve_with_bcfw<P> : detail::solve_in_turn<P>;
    return solve(problem, examples, defaults, options, group, observer);
  };
  task.primal = [=, &problem](const TrainingOptions& options) -> Measure {
    const double lambda = options.lambdas_or(defaults).front();
    const Distributed executor(group, Threads(options.threads));
    return [=, &problem](Weights w) {
      if (options.uses_likelihood()) {
        return detail::likelihood_primal(problem, examples, options, w, lambda, executor);
      }
      return evaluate_primal(problem, examples, w, lambda, executor).found;
    };
  };
  return task;
}

}  // namespace hades
