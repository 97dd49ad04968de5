// hades train
#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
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

/// The model and the trace must not replace each other or the data.
void require_distinct_files(const TrainArguments& arguments) {
  std::vector<Path> taken = arguments.data.data;
  taken.push_back(arguments.data.validation);
  for (const Path& output : {arguments.output, arguments.options.trace}) {
    require_not_among(output, taken);
    taken.push_back(output);
  }
}

LambdaChoice train_with_progress(const TrainingTask& task, const TrainingOptions& options) {
  ProgressDisplay display(options.stopping(task.defaults), task.validation_accuracy);
  return train(task, options, std::ref(display));
}

}  // namespace

void run_train(const TrainArguments& arguments, const Loader& load) {
  const TrainingOptions& options = arguments.options;
  options.validate();
  require<OptionError>(!options.uses_likelihood() || arguments.data.loss != "balanced",
                       "the lbfgs solver uses no loss, so it cannot balance the classes");
  require_distinct_files(arguments);
  require_writable(arguments.output);
  if (!options.trace.empty()) {
    require_writable(options.trace);
  }
  const LoadedTask loaded = load(arguments.data);
  require_not_among(arguments.output, loaded.inputs);
  require_not_among(options.trace, loaded.inputs);
  const LambdaChoice choice = train_with_progress(loaded.task, options);
  loaded.save(choice.result, arguments.output);
  if (arguments.json) {
    print_json(choice);
  } else {
    print_text(choice, options.lambdas_or(loaded.task.defaults));
  }
}

}  // namespace hades::cli
