// Wall time until a learner's weights reach a primal, without the time that measuring it takes.
#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/exec/threads.hpp>
#include <hades/learn/compare_schedules.hpp>

namespace hades::bench {

/// Runs one learner with a seed and an observer.
using Runner = std::function<void(std::uint64_t seed, const Observer&)>;

template <StructuredProblem P>
Measure primal_of(const P& problem, Examples<P> examples, double lambda) {
  return [&problem, examples, lambda](Weights w) {
    return evaluate_primal(problem, examples, w, lambda).found;
  };
}

/// Without a gap to stop at, so that only the race ends it.
template <StructuredProblem P, Schedule S = Adaptive>
Runner bcfw_runner(const P& problem, Examples<P> examples, BcfwOptions options, S schedule = {},
                   int threads = 1) {
  options.stop.gap = 0;
  return [=, &problem](std::uint64_t seed, const Observer& observer) mutable {
    options.seed = seed;
    std::ignore = Bcfw(options, schedule, Threads(threads)).train(problem, examples, observer);
  };
}

/// An observer that traces a falling measure, and stops the run once that is at most `goal`.
/// `seconds_to` on its rows then gives the time to the goal, or to any earlier target.
class Race {
 public:
  /// Measuring starts after `earliest_pass`, which must be too early to reach a target.
  Race(Measure measure, double goal, double earliest_pass = 0)
      : tracer_(std::move(measure), {}, rows_per_doubling),
        goal_(goal),
        earliest_pass_(earliest_pass) {}

  Control operator()(const Progress& progress) {
    if (progress.passes >= earliest_pass_) {
      tracer_(progress);
    }
    return !rows().empty() && rows().back().primal <= goal_ ? Control::stop : Control::proceed;
  }

  [[nodiscard]] const Trace& rows() const { return tracer_.rows(); }

  /// The rows, with a last one for the weights that the run returned.
  [[nodiscard]] Trace finish(const Result& result) { return tracer_.finish(result); }

 private:
  /// Of time. A row costs about a pass, and the crossing is interpolated between two of them.
  static constexpr double rows_per_doubling = 4;

  Tracer tracer_;
  double goal_;
  double earliest_pass_;
};

/// The median over `seeds` runs of the seconds to `target`; infinite if the runner gives up first.
inline double median_seconds_to(const Runner& run, const Measure& primal, double target, int seeds,
                                double earliest_pass = 0) {
  std::vector<double> seconds;
  for (int seed = 0; seed < seeds; ++seed) {
    Race race(primal, target, earliest_pass);
    run(seed, std::ref(race));
    seconds.push_back(seconds_to(race.rows(), target));
  }
  return Spread::of(seconds).median;
}

/// Where a run ended, as a target for others.
struct Mark {
  double seconds = 0;  ///< Of its steps, without the sweep that measures the result.
  double primal = 0;
};

inline Mark mark_of(const std::function<Result(const Observer&)>& train, const Measure& primal) {
  Mark mark;
  const Result result = train([&](const Progress& progress) { mark.seconds = progress.seconds; });
  mark.primal = primal(result.weights);
  return mark;
}

}  // namespace hades::bench
