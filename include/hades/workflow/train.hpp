// Training with the learner that the options name, with a trace, a checkpoint and a choice of
// lambda.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <hades/io/file.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/workflow/checkpoint.hpp>
#include <hades/workflow/trace.hpp>
#include <hades/workflow/training_options.hpp>

namespace hades {

/// A problem and its examples with their types erased. `make_task` makes one.
struct TrainingTask {
  TrainingDefaults defaults{};
  /// One result per lambda of the options.
  std::function<std::vector<Result>(const TrainingOptions&, const Observer&)> solve{};
  /// The objective under these options, by the fixed decoder.
  std::function<Measure(const TrainingOptions&)> primal{};
  Measure training_accuracy{};    ///< On this rank's examples. May be empty.
  Measure validation_accuracy{};  ///< Empty without a validation set. Only rank 0 needs one.
  Group group{};
};

namespace detail {

/// The checkpoint also keeps the trace's rows, so a resumed run writes them all.
[[nodiscard]] inline std::vector<Result> solve_traced(const TrainingTask& task,
                                                      TrainingOptions options,
                                                      const Observer& observer) {
  const bool traces = !options.trace.empty();
  Tracer tracer(traces ? task.primal(options) : Measure(), task.validation_accuracy);
  options.checkpoint = options.checkpoint
                           .with_settings({{"solver", options.solver},
                                           {"objective", options.objective},
                                           {"textbook mode", options.textbook},
                                           {"shards", options.sharding().count(task.group)},
                                           {"lambda", options.lambdas}})
                           .with([&](Archive& archive) { archive(tracer); });
  if (!traces) {
    return task.solve(options, observer);
  }
  if (task.group.leads()) {
    require_writable(options.trace);
  }
  std::vector<Result> results = task.solve(options, [&](const Progress& progress) {
    tracer(progress);
    return observer(progress);
  });
  const Trace trace = tracer.finish(results.front());
  if (task.group.leads()) {
    write_file(options.trace, trace_csv(trace));
  }
  return results;
}

}  // namespace detail

/// Returns the result of the only lambda, or of the one with the best validation accuracy. The
/// choice's losses are validation error rates, and empty without a validation set. In a group every
/// rank calls this, and rank 0 writes the trace.
[[nodiscard]] inline LambdaChoice train(const TrainingTask& task, const TrainingOptions& options,
                                        const Observer& observer = {}) {
  return task.group.together([&]() -> LambdaChoice {
    options.validate(task.group);
    const std::vector<double> lambdas = options.lambdas_or(task.defaults);
    require<OptionError>(lambdas.size() == 1 || task.validation_accuracy || !task.group.leads(),
                         "choosing among several lambdas needs validation data");
    std::vector<Result> results = detail::solve_traced(task, options, observer);
    if (!task.validation_accuracy) {
      return {lambdas.front(), std::move(results.front()), {}};
    }
    return best_of(lambdas, std::move(results),
                   [&](Weights w) { return 1 - task.validation_accuracy(w); });
  });
}

}  // namespace hades
