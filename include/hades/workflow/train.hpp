// Training with the learner that the options name, with a trace and a choice of lambda.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <hades/io/file.hpp>
#include <hades/learn/choose_lambda.hpp>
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
  Measure training_accuracy{};    ///< May be empty.
  Measure validation_accuracy{};  ///< Empty without a validation set.
};

/// Returns the result of the only lambda, or of the one with the best validation accuracy. The
/// choice's losses are validation error rates, and empty without a validation set.
[[nodiscard]] inline LambdaChoice train(const TrainingTask& task, const TrainingOptions& options,
                                        const Observer& observer = {}) {
  options.validate();
  const std::vector<double> lambdas = options.lambdas_or(task.defaults);
  require<OptionError>(lambdas.size() == 1 || task.validation_accuracy,
                       "choosing among several lambdas needs validation data");

  std::vector<Result> results;
  if (options.trace.empty()) {
    results = task.solve(options, observer);
  } else {
    require_writable(options.trace);
    Tracer tracer(task.primal(options), task.validation_accuracy);
    results = task.solve(options, [&](const Progress& progress) {
      tracer(progress);
      return observer(progress);
    });
    write_file(options.trace, trace_csv(tracer.finish(results.front())));
  }
  if (!task.validation_accuracy) {
    return {lambdas.front(), std::move(results.front()), {}};
  }
  return best_of(lambdas, std::move(results),
                 [&](Weights w) { return 1 - task.validation_accuracy(w); });
}

}  // namespace hades
