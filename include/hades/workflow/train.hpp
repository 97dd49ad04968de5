// Training with the learner that the options name, with a trace, a checkpoint and a choice of
// lambda.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/io/checkpoint_file.hpp>
#include <hades/io/file.hpp>
#include <hades/io/text.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/learn/trace.hpp>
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
  /// Sums up the data's content, if its reader did. A checkpoint resumes only on the same.
  std::uint64_t digest = 0;
};

namespace detail {

/// The options with their checkpoint locked, and with the lambdas settled. Those that are unset
/// take the values that the checkpoint was made with.
[[nodiscard]] inline TrainingOptions options_for_job(const TrainingTask& task,
                                                     TrainingOptions options) {
  Checkpoint& checkpoint = options.checkpoint = options.checkpoint.locked(task.group);
  const Settings job = checkpoint.saved_settings(task.group, Chooser::job).value_or(Settings());
  const Settings learner =
      checkpoint.saved_settings(task.group, Chooser::learner).value_or(Settings());
  if (const std::string* lambdas = find_setting(job, "lambda");
      lambdas != nullptr && options.lambdas.empty()) {
    for_each_field(*lambdas, ',', [&](std::string_view lambda) {
      read_setting(std::string(lambda), options.lambdas.emplace_back());
    });
  }
  options.lambdas = options.lambdas_or(task.defaults);
  const auto take = [](const std::string* saved, auto& option) {
    if (saved != nullptr && !option) {
      read_setting(*saved, option.emplace());
    }
  };
  if (options.uses_bcfw()) {
    take(find_setting(learner, "schedule"), options.schedule);
    take(find_setting(job, "shards"), options.shards);
  }
  options.validate(task.group);
  checkpoint = checkpoint.with_settings({{"solver", options.solver},
                                         {"objective", options.objective},
                                         {"textbook mode", options.textbook},
                                         {"shards", options.sharding().count(task.group)},
                                         {"lambda", options.lambdas}},
                                        Chooser::job);
  checkpoint = checkpoint.with_part("content", [digest = task.digest](Archive& archive) {
    std::uint64_t saved = digest;
    archive(saved);
    require(saved == digest, "the checkpoint was made on other data: its files had other content",
            start_afresh);
  });
  // The learner cannot tell an option that was set to its default from one that was left open.
  std::ignore =
      checkpoint.with_settings(options.given_tuning(), Chooser::learner).load_parts(task.group);
  return options;
}

/// The checkpoint also keeps the trace's rows, so a resumed run writes them all.
[[nodiscard]] inline std::vector<Result> solve_traced(const TrainingTask& task,
                                                      TrainingOptions options,
                                                      const Observer& observer) {
  const bool traces = !options.trace.empty();
  Tracer tracer(traces ? task.primal(options) : Measure(), task.validation_accuracy);
  options.checkpoint =
      options.checkpoint.with_part("trace", [&](Archive& archive) { archive(tracer); });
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
[[nodiscard]] inline LambdaChoice train(const TrainingTask& task, const TrainingOptions& given,
                                        const Observer& observer = {}) {
  return task.group.together([&]() -> LambdaChoice {
    given.validate(task.group);
    const TrainingOptions options = detail::options_for_job(task, given);
    const std::vector<double>& lambdas = options.lambdas;
    require<OptionError>(lambdas.size() == 1 || task.validation_accuracy || !task.group.leads(),
                         "choosing among several lambdas needs validation data");
    std::vector<Result> results = detail::solve_traced(task, options, observer);
    const Measure& accuracy = task.validation_accuracy;
    LambdaChoice choice = detail::best_of(
        lambdas, std::move(results), [&](Weights w) { return accuracy ? 1 - accuracy(w) : 0; });
    if (!accuracy) {
      choice.losses.clear();
    }
    return choice;
  });
}

}  // namespace hades
