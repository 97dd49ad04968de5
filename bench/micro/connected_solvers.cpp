// The connected MRF on the noisy X. The arguments are the side, 10 sigma and 10 k; each iteration
// is the next seed, and counters are means over the seeds.
#include <cstdint>

#include <benchmark/benchmark.h>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/polytope/map_lp.hpp>

#include "noisy_x.hpp"

namespace hades::bench {
namespace {

const LpOptions connected_foreground{.potentials = {{.label = 1}}, .time_limit = 10};

NoisyX instance_of(const benchmark::State& state, std::uint64_t seed) {
  return {static_cast<int>(state.range(0)), static_cast<double>(state.range(1)) / 10,
          static_cast<double>(state.range(2)) / 10, seed};
}

void add_to_mean(benchmark::State& state, const char* counter, double value) {
  state.counters[counter].value += value / static_cast<double>(state.max_iterations);
}

/// Returns what `work` returns, and counts its time under the name `counter`.
auto timed(benchmark::State& state, const char* counter, auto&& work) {
  const detail::Stopwatch clock;
  auto result = work();
  add_to_mean(state, counter, 1e3 * clock.seconds());
  return result;
}

void three_solvers(benchmark::State& state) {
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const NoisyX x = instance_of(state, seed++);
    const MapResult quick = timed(state, "heuristic_ms", [&] {
      return Connected<GraphCut<double>>(connected_foreground.potentials).solve(x.model());
    });
    const MapResult relaxed = timed(
        state, "lp_ms", [&] { return LpRelaxation<>(connected_foreground).solve(x.model()); });
    const MapResult exact = timed(state, "exact_ms", [&] {
      return BranchAndCut(connected_foreground, GraphCut<double>()).solve(x.model());
    });
    add_to_mean(state, "heuristic_excess", quick.energy - exact.energy);
    add_to_mean(state, "lp_gap", exact.energy - relaxed.lower_bound);
    add_to_mean(state, "proved", exact.gap() == 0 ? 1 : 0);
  }
}

void heuristic_on_a_large_grid(benchmark::State& state) {
  const NoisyX x = instance_of(state, 0);
  for ([[maybe_unused]] auto iteration : state) {
    timed(state, "cut_ms", [&] { return GraphCut<double>().solve(x.model()).energy; });
    timed(state, "heuristic_ms", [&] {
      return Connected<GraphCut<double>>(connected_foreground.potentials).solve(x.model()).energy;
    });
  }
}

BENCHMARK(three_solvers)
    ->ArgsProduct({{30}, {10}, {0, 5, 10, 40}})
    ->ArgsProduct({{100}, {6, 10}, {10, 20}})
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(three_solvers)->Args({100, 10, 5})->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(heuristic_on_a_large_grid)
    ->Args({1000, 10, 10})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hades::bench
