// The time that each schedule takes to an accuracy or to a primal.
#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "experiment.hpp"
#include "support/race.hpp"
#include "table.hpp"

namespace hades::thesis {

inline constexpr int seeds = 3;

/// The trace of a run until `measure`, which falls, is at most `goal`, or for `limit` seconds.
[[nodiscard]] inline Trace race(const Experiment& experiment, const Method& method,
                                const Measure& measure, double goal, double limit) {
  bench::Race observer(measure, goal);
  return observer.finish(experiment.train(method, after_seconds(limit), std::ref(observer)));
}

/// "median (least–most)", with "never" for what is infinite.
[[nodiscard]] inline std::string spread_cell(const std::vector<double>& values, int places) {
  const auto text = [&](double value) {
    return std::isinf(value) ? std::string("never") : decimal(value, places);
  };
  const Spread spread = Spread::of(values);
  return std::isinf(spread.least) ? text(spread.least)
                                  : concatenate(text(spread.median), " (", text(spread.least), "–",
                                                text(spread.most), ')');
}

/// Milliseconds to 75% training accuracy, over the seeds.
[[nodiscard]] inline std::string time_to_accuracy(const Experiment& experiment, Method method) {
  constexpr double error_rate = 0.25;
  constexpr double limit = 0.6;
  const auto errors = [&](Weights w) { return 1 - experiment.training_accuracy(w); };
  std::vector<double> milliseconds;
  for (int seed = 0; seed < seeds; ++seed) {
    method.options.seed = seed;
    const Trace trace = race(experiment, method, errors, error_rate, limit);
    milliseconds.push_back(1000 * seconds_to(trace, error_rate));
  }
  return spread_cell(milliseconds, 0);
}

/// 75% comes within the first pass, so a longer run shows what the schedules do after that.
inline void accuracy_section(const Folders& folders) {
  const Experiment experiment(folders.data);
  const auto work_of = [](const Result& result) {
    return std::accumulate(result.levels.begin(), result.levels.end(), 0.0,
                           [](double sum, const LevelUse& use) { return sum + use.work; });
  };
  const double flat_work = work_of(experiment.train({}, after_passes(accuracy_passes)));
  print_head(concatenate("Time to 75% training accuracy, and the state after ", accuracy_passes,
                         " passes"),
             {"Schedule", "ms to 75%", "Training accuracy", "Counted work, of flat's"});
  for (const char* schedule : {"flat", "bare", "eps=0.001", "eps=0.01", "eps=0.1", "fixs=1",
                               "fixs=5", "fixs=75", "stubr", "rpl", "stubr+rpl", "adaptive"}) {
    const Result result = experiment.train({schedule}, after_passes(accuracy_passes));
    print_row({schedule, time_to_accuracy(experiment, {schedule}),
               percent(experiment.training_accuracy(result.weights)),
               decimal(work_of(result) / flat_work, 2)});
  }
}

/// Where the flat schedule stands after some passes.
[[nodiscard]] inline bench::Mark flat_mark(const Experiment& experiment, int seed, double passes) {
  Method flat;
  flat.options.seed = seed;
  return bench::mark_of(
      [&](const Observer& clock) { return experiment.train(flat, after_passes(passes), clock); },
      [&](Weights w) { return experiment.primal(w); });
}

/// Each run is measured against the flat run with its own seed, and gets twice as long.
inline void race_against_flat(const Folders& folders, const std::vector<Method>& methods) {
  const Experiment experiment(folders.data);
  const auto primal = [&](Weights w) { return experiment.primal(w); };
  std::vector<std::pair<bench::Mark, bench::Mark>> marks;
  print_head("Flat", {"Seed", "2 passes, s", "Primal", "30 passes, s", "Primal"});
  for (int seed = 0; seed < seeds; ++seed) {
    const auto& [early, late] =
        marks.emplace_back(flat_mark(experiment, seed, 2), flat_mark(experiment, seed, 30));
    print_row({concatenate(seed), decimal(early.seconds, 3), decimal(early.primal, 4),
               decimal(late.seconds, 3), decimal(late.primal, 4)});
  }

  print_head("Time to flat's primal, as a share of flat's time",
             {"Schedule", "Solver", "2 passes", "30 passes", "Primal on giving up"});
  for (Method method : methods) {
    std::vector<double> early_times;
    std::vector<double> late_times;
    std::vector<double> ends;
    for (int seed = 0; seed < seeds; ++seed) {
      const auto [early, late] = marks[seed];
      method.options.seed = seed;
      const Trace trace = race(experiment, method, primal, late.primal, 2 * late.seconds);
      early_times.push_back(seconds_to(trace, early.primal) / early.seconds);
      late_times.push_back(seconds_to(trace, late.primal) / late.seconds);
      ends.push_back(trace.back().primal);
    }
    const bool fails = std::isinf(Spread::of(late_times).median);
    print_row({method.schedule, method.options.proximal ? "default" : "textbook",
               spread_cell(early_times, 2), spread_cell(late_times, 2),
               fails ? decimal(Spread::of(ends).median, 4) : ""});
  }
}

inline void schedules_section(const Folders& folders) {
  race_against_flat(folders,
                    {{"bare"}, {"eps=0.01"}, {"fixs=1"}, {"stubr"}, {"rpl"}, {"stubr+rpl"}});
}

inline void adaptive_section(const Folders& folders) {
  const BcfwOptions defaults{.lambda = thesis_lambda};
  race_against_flat(
      folders, {{"adaptive"}, {"flat", defaults}, {"stubr+rpl", defaults}, {"adaptive", defaults}});
}

}  // namespace hades::thesis
