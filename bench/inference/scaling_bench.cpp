// Time and memory per pixel as a grid grows to 2000 x 2000.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <hades/inference/graph_cut.hpp>
#include <hades/inference/max_product.hpp>

#include "inference/models.hpp"

namespace hades::bench {
namespace {

double allocated_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// The bytes are those of the graph, the model and the solver's workspace.
void solve_grid(benchmark::State& state, std::string_view method, const MapSolver auto& prototype,
                int labels) {
  const int side = static_cast<int>(state.range(0));
  const double pixels = 1.0 * side * side;
  const double before = allocated_bytes();
  const Instance instance = grid_instance(side, side, labels, 15);
  const Stopwatch clock;
  for ([[maybe_unused]] const auto iteration : state) {
    auto solver = prototype;
    benchmark::DoNotOptimize(solver.solve(instance.model).energy);
    state.counters["bytes_per_pixel"] = (allocated_bytes() - before) / pixels;
  }
  print_figure(concatenate(method, ", per pixel of ", side, "²"),
               clock.seconds() / pixels / state.iterations());
}

void cut_scaling(benchmark::State& state) {
  solve_grid(state, "A cut", GraphCut<float>{}, 2);
}
BENCHMARK(cut_scaling)->Arg(250)->Iterations(10);
BENCHMARK(cut_scaling)->Arg(1000)->Arg(2000)->Iterations(1);

void trws_scaling(benchmark::State& state) {
  solve_grid(state, "10 TRW-S sweeps, 16 labels", Trws<float>({.max_sweeps = 10}), 16);
}
BENCHMARK(trws_scaling)->Arg(250)->Iterations(10);
BENCHMARK(trws_scaling)->Arg(1000)->Arg(2000)->Iterations(1);

}  // namespace
}  // namespace hades::bench
