// hades compare
#include <cmath>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <hades/workflow/comparison_report.hpp>

#include "commands.hpp"

namespace hades::cli {
namespace {

TrainingOptions options_for(const CompareArguments& arguments, const std::string& schedule) {
  TrainingOptions options = arguments.options;
  options.schedule = schedule;
  options.time_levels = true;
  // A schedule that stalls never closes its gap, so without a limit the runs have a fixed length.
  if (!options.max_passes && options.time_limit == 0) {
    options.max_passes = options.gap || options.absolute_gap ? 300 : 30;
  }
  options.gap = options.gap.value_or(0);
  options.validate();
  require<OptionError>(options.lambdas.size() <= 1, "a comparison needs a single lambda");
  return options;
}

void print_summary(const Comparison& comparison, bool json) {
  nlohmann::ordered_json summary;
  for (const double margin : comparison_margins) {
    const double target = comparison.best_primal() * (1 + margin);
    nlohmann::ordered_json row{{"primal", target}};
    std::string text = fmt::format("seconds to a primal of {:.5g}\n", target);
    for (const Comparison::Entry& entry : comparison.entries) {
      const Spread spread = entry.seconds_to(target);
      row["seconds"][entry.name] = {
          {"median", spread.median}, {"least", spread.least}, {"most", spread.most}};
      text += fmt::format("  {:<20} {}\n", entry.name, spread_text(spread));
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
  LoadedTask loaded;
  std::vector<Contender> contenders;
  for (const std::string& schedule : arguments.schedules) {
    const auto run = [&loaded, options = options_for(arguments, schedule)](
                         std::uint64_t seed, const Observer& observer) mutable {
      options.seed = seed;
      return loaded.task.solve(options, observer).front();
    };
    contenders.push_back({schedule, run});
  }
  std::filesystem::create_directories(arguments.output);
  require_writable(arguments.output / "index.html");
  loaded = load(arguments.data);

  const TrainingTask& task = loaded.task;
  const auto announce = [](const std::string& name, std::uint64_t seed) {
    fmt::print(stderr, "{}, seed {}\n", name, seed);
  };
  const Comparison comparison = compare(
      contenders, task.primal(arguments.options),
      {.seeds = arguments.seeds,
       .first_seed = arguments.options.seed,
       .accuracy = task.validation_accuracy ? task.validation_accuracy : task.training_accuracy,
       .on_run = announce});
  write_comparison(comparison, arguments.output);
  print_summary(comparison, arguments.json);
  fmt::print(stderr, "wrote {}\n", (arguments.output / "index.html").string());
}

}  // namespace hades::cli
