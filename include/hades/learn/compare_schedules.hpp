// Benchmarks level schedules against each other on one problem, over several seeds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hades/learn/bcfw.hpp>
#include <hades/learn/trace.hpp>

namespace hades {

/// One way to train, under a name.
struct Contender {
  std::string name;
  std::function<Result(std::uint64_t seed, const Observer&)> run;
};

struct ComparisonOptions {
  int seeds = 3;
  std::uint64_t first_seed = 0;
  Measure accuracy{};  ///< May be empty.
  /// Told of each run as it starts.
  std::function<void(const std::string& name, std::uint64_t seed)> on_run{};
};

/// The median and the range of a figure over the seeds.
struct Spread {
  double median = 0;
  double least = 0;
  double most = 0;

  /// `values` is not empty. Of an even number, the upper middle one counts as the median.
  static Spread of(std::vector<double> values) {
    std::ranges::sort(values);
    return {values[values.size() / 2], values.front(), values.back()};
  }
};

/// When the primal first fell to `target`, by linear interpolation between rows; infinite if never.
[[nodiscard]] inline double seconds_to(const Trace& trace, double target) {
  const auto row =
      std::ranges::find_if(trace, [&](const TraceRow& each) { return each.primal <= target; });
  if (row == trace.end()) {
    return std::numeric_limits<double>::infinity();
  }
  if (row == trace.begin()) {
    return row->seconds;
  }
  const TraceRow& before = *(row - 1);
  return std::lerp(before.seconds, row->seconds,
                   (before.primal - target) / (before.primal - row->primal));
}

struct Comparison {
  struct Entry {
    std::string name;
    std::vector<Trace> traces;  ///< One per seed.

    [[nodiscard]] Spread seconds_to(double target) const {
      std::vector<double> seconds;
      for (const Trace& trace : traces) {
        seconds.push_back(hades::seconds_to(trace, target));
      }
      return Spread::of(std::move(seconds));
    }
  };

  std::vector<Entry> entries;
  std::uint64_t first_seed = 0;

  /// The least primal of any run.
  [[nodiscard]] double best_primal() const {
    double best = std::numeric_limits<double>::infinity();
    for (const Entry& entry : entries) {
      for (const Trace& trace : entry.traces) {
        best = std::min(best, std::ranges::min_element(trace, {}, &TraceRow::primal)->primal);
      }
    }
    return best;
  }
};

/// Runs every contender with every seed, one run at a time, and traces `primal`. Seeds are the
/// outer loop, so that a change in the machine's speed meets all contenders alike.
[[nodiscard]] inline Comparison compare(const std::vector<Contender>& contenders,
                                        const Measure& primal,
                                        const ComparisonOptions& options = {}) {
  require<OptionError>(!contenders.empty(), "there is nothing to compare");
  require<OptionError>(options.seeds >= 1 && options.seeds <= 1000,
                       "the number of seeds must be from 1 to 1000, not ", options.seeds);
  Comparison comparison{{}, options.first_seed};
  for (const Contender& contender : contenders) {
    comparison.entries.push_back({contender.name, {}});
  }
  for (int offset = 0; offset < options.seeds; ++offset) {
    const std::uint64_t seed = options.first_seed + offset;
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (options.on_run) {
        options.on_run(contenders[index].name, seed);
      }
      Tracer tracer(primal, options.accuracy);
      const Result result = contenders[index].run(seed, std::ref(tracer));
      comparison.entries[index].traces.push_back(tracer.finish(result));
    }
  }
  return comparison;
}

/// Collects schedules of any types, a user's own included, to run with the same solver options.
/// The problem and the examples must outlive it.
template <StructuredProblem P, Executor E = Serial>
class ScheduleBenchmark {
 public:
  ScheduleBenchmark(const P& problem, Examples<P> examples, BcfwOptions options, E executor = E())
      : problem_(&problem),
        examples_(examples),
        options_(std::move(options)),
        executor_(std::move(executor)) {
    options_.time_levels = true;
  }

  template <Schedule S>
  ScheduleBenchmark& add(std::string name, S schedule) {
    const auto run = [problem = problem_, examples = examples_, options = options_,
                      executor = executor_,
                      schedule](std::uint64_t seed, const Observer& observer) {
      BcfwOptions seeded = options;
      seeded.seed = seed;
      return Bcfw<S, E>(seeded, schedule, executor).train(*problem, examples, observer);
    };
    contenders_.push_back({std::move(name), run});
    return *this;
  }

  [[nodiscard]] Comparison run(const ComparisonOptions& options = {}) const {
    const auto primal = [this](Weights w) {
      return evaluate_primal(*problem_, examples_, w, options_.lambda, executor_).found;
    };
    return compare(contenders_, primal, options);
  }

 private:
  const P* problem_;
  Examples<P> examples_;
  BcfwOptions options_;
  E executor_;
  std::vector<Contender> contenders_;
};

}  // namespace hades
