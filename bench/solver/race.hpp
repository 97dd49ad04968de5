// Wall time until a learner's weights reach a primal, without the time that measuring it takes.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/exec/threads.hpp>
#include <hades/learn/compare_schedules.hpp>

#include "figure.hpp"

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
    benchmark::DoNotOptimize(
        Bcfw(options, schedule, Threads(threads)).train(problem, examples, observer));
  };
}

/// The median over `seeds` runs of the seconds to `target`; infinite if the runner gives up first.
/// Measuring starts after `earliest_pass`, which must be too early to reach the target.
inline double race(const Runner& run, const Measure& primal, double target, int seeds,
                   double earliest_pass = 0) {
  std::vector<double> seconds;
  for (int seed = 0; seed < seeds; ++seed) {
    Tracer tracer(primal, {}, 4);
    run(seed, [&](const Progress& progress) {
      if (progress.passes >= earliest_pass) {
        tracer(progress);
      }
      return !tracer.rows().empty() && tracer.rows().back().primal <= target ? Control::stop
                                                                             : Control::proceed;
    });
    seconds.push_back(seconds_to(tracer.rows(), target));
  }
  return Spread::of(seconds).median;
}

}  // namespace hades::bench
