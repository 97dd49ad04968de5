// hades train
#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "interrupt.hpp"
#include "progress.hpp"

namespace hades::cli {
namespace {

void print_json(const LambdaChoice& choice) {
  const Result& result = choice.result;
  nlohmann::ordered_json summary{
      {"primal", result.primal},       {"dual", nullptr},
      {"certified", result.certified}, {"termination", name_of(result.termination)},
      {"passes", result.passes},       {"train_seconds", result.seconds},
      {"lambda", choice.lambda},       {"dimension", result.weights.size()}};
  summary["approximate"] = result.approximate;
  if (result.dual) {
    summary["dual"] = *result.dual;
  }
  if (!choice.losses.empty()) {
    summary["validation_accuracy"] = 1 - std::ranges::min(choice.losses);
  }
  fmt::print("{}\n", summary.dump());
}

void print_text(const LambdaChoice& choice, const std::vector<double>& lambdas) {
  const Result& result = choice.result;
  for (std::size_t index = 0; index < choice.losses.size(); ++index) {
    fmt::print("validation accuracy {:.2f}% at lambda {:g}\n", 100 * (1 - choice.losses[index]),
               lambdas[index]);
  }
  fmt::print("trained {} weights at lambda {:g}: {:.1f} passes in {:.2f} s, {}\n",
             result.weights.size(), choice.lambda, result.passes, result.seconds,
             name_of(result.termination));
  fmt::print("primal {:.7g}{}", result.primal,
             result.approximate ? " (approximate: the graphs have cycles)" : "");
  if (result.dual) {
    fmt::print(", dual {:.7g}, {} gap {:.3g}", *result.dual,
               result.certified ? "certified" : "estimated", *result.gap());
  }
  fmt::print("\n");
}

std::vector<Path> outputs_of(const TrainArguments& arguments) {
  return {arguments.output, arguments.options.trace, arguments.checkpoint};
}

/// Before the long work: the outputs can be written, and replace neither each other nor the data.
void check_outputs(const TrainArguments& arguments) {
  std::vector<Path> taken = arguments.data.data;
  taken.push_back(arguments.data.validation);
  for (const Path& output : outputs_of(arguments)) {
    require_not_among(output, taken);
    taken.push_back(output);
  }
  // The new model may replace the one that it starts from, unless a resumed run will need that.
  const Path& old = arguments.data.start_from;
  require_not_among(old, std::vector{arguments.options.trace, arguments.checkpoint,
                                     arguments.checkpoint.empty() ? Path() : arguments.output});
  require_writable(arguments.output);
  for (const Path& output : {arguments.options.trace, arguments.checkpoint}) {
    if (!output.empty()) {
      require_writable(output);
    }
  }
}

LambdaChoice train_with_progress(const TrainArguments& arguments, const LoadedTask& loaded) {
  TrainingOptions options = arguments.options;
  options.start = loaded.start;
  if (!arguments.checkpoint.empty()) {
    options.checkpoint = checkpoint_file(arguments.checkpoint, arguments.checkpoint_every)
                             .with_settings(loaded.settings);
  }
  ProgressDisplay display(options.stopping(loaded.task.defaults), loaded.task.validation_accuracy);
  Interrupt::listen();
  return train(loaded.task, options, [&](const Progress& progress) {
    display(progress);
    return Interrupt::requested() ? Control::stop : Control::proceed;
  });
}

}  // namespace

void run_train(const TrainArguments& arguments, const Loader& load) {
  const TrainingOptions& options = arguments.options;
  const Group& group = arguments.data.group;
  options.validate(group);
  Checkpoint::validate_interval(arguments.checkpoint_every);
  require<OptionError>(!options.uses_likelihood() || arguments.data.loss != "balanced",
                       "the lbfgs solver uses no loss, so it cannot balance the classes");
  DataArguments data = arguments.data;
  group.together([&] {
    if (group.leads()) {
      check_outputs(arguments);
    } else {
      data.validation.clear();
    }
  });
  const LoadedTask loaded = load(data);
  for (const Path& output : outputs_of(arguments)) {
    require_not_among(output, loaded.inputs);
  }
  const LambdaChoice choice = train_with_progress(arguments, loaded);
  if (!group.leads()) {
    return;
  }
  require(choice.result.passes > 0 || !Interrupt::requested(), arguments.output.string(),
          ": not written, since training was stopped before its first step");
  loaded.save(choice.result, arguments.output);
  if (!arguments.checkpoint.empty()) {
    remove_drafts(arguments.output);
  }
  if (arguments.json) {
    print_json(choice);
  } else {
    print_text(choice, options.lambdas_or(loaded.task.defaults));
  }
}

}  // namespace hades::cli
