// hades compare
#include <cmath>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <hades/workflow/comparison_report.hpp>

#include "commands.hpp"

namespace hades::cli {
namespace {

TrainingOptions options_for(const CompareArguments& arguments, const std::string& schedule) {
  TrainingOptions options = arguments.options;
  options.schedule = schedule;
  options.time_levels = true;
  options.gap = options.gap.value_or(0);
  return options;
}

/// Coarse passes are cheap and some schedules stall, so without a limit of the user's, every run
/// gets the time that the flat schedule takes for 30 passes.
double time_limit(const CompareArguments& arguments, const TrainingTask& task) {
  TrainingOptions flat = options_for(arguments, "flat");
  if (flat.max_passes || flat.time_limit > 0) {
    return flat.time_limit;
  }
  flat.max_passes = flat.stopping(task.defaults).wants_gap() ? task.defaults.max_passes : 30;
  return task.solve(flat, {}).front().seconds;
}

void check_outputs(const CompareArguments& arguments, const Inputs& inputs) {
  const Path& folder = arguments.output;
  if (detail::is_null_device(folder)) {
    return;
  }
  require<OptionError>(!detail::is_stream(folder), folder.string(),
                       ": a comparison is several files, so it needs a folder");
  OutputGuard guard = arguments.guard(inputs);
  guard.admit(folder / "index.html", OutputSort::report());
  make_folder(folder);
  require_writable(folder / "index.html");
  for (int run = 0; run < arguments.seeds; ++run) {
    for (const auto& name :
         detail::trace_file_names(arguments.schedules, arguments.options.seed + run)) {
      guard.claim(folder / name, OutputSort::trace());
    }
  }
}

void print_summary(const Comparison& comparison, bool json) {
  nlohmann::ordered_json summary;
  for (const double margin : detail::comparison_margins) {
    const double target = comparison.best_primal() * (1 + margin);
    nlohmann::ordered_json row{{"primal", target}};
    std::string text = fmt::format("seconds to a primal of {:.5g}\n", target);
    for (const Comparison::Entry& entry : comparison.entries) {
      const Spread spread = entry.seconds_to(target);
      row["seconds"][entry.name] = {
          {"median", spread.median}, {"least", spread.least}, {"most", spread.most}};
      text += fmt::format("  {:<20} {}\n", entry.name, detail::spread_text(spread));
    }
    summary["targets"].push_back(row);
    fmt::print("{}", json ? "" : text);
  }
  if (json) {
    fmt::print("{}\n", summary.dump());
  }
}

}  // namespace

void run_compare(const CompareArguments& arguments, const Loader& load) {
  for (const std::string& schedule : arguments.schedules) {
    options_for(arguments, schedule).validate();
  }
  require<OptionError>(arguments.options.lambdas.size() <= 1, "a comparison needs a single lambda");
  check_outputs(arguments, {});
  const LoadedTask loaded = load(arguments.data);
  check_outputs(arguments, loaded.inputs);
  const TrainingTask& task = loaded.task;

  const double seconds = time_limit(arguments, task);
  std::vector<Contender> contenders;
  for (const std::string& schedule : arguments.schedules) {
    TrainingOptions options = options_for(arguments, schedule);
    options.time_limit = seconds;
    const auto run = [&task, options](std::uint64_t seed, const Observer& observer) mutable {
      options.seed = seed;
      return task.solve(options, observer).front();
    };
    contenders.push_back({schedule, run});
  }
  const auto announce = [](const std::string& name, std::uint64_t seed) {
    fmt::print(stderr, "{}, seed {}\n", name, seed);
  };
  const Comparison comparison = compare(
      contenders, task.primal(arguments.options),
      {.seeds = arguments.seeds,
       .first_seed = arguments.options.seed,
       .accuracy = task.validation_accuracy ? task.validation_accuracy : task.training_accuracy,
       .on_run = announce});
  if (!detail::is_null_device(arguments.output)) {
    write_comparison(comparison, arguments.output);
    fmt::print(stderr, "wrote {}\n", (arguments.output / "index.html").string());
  }
  print_summary(comparison, arguments.json);
}

}  // namespace hades::cli
