// How time and memory grow: with the side of a grid, the shape of a graph and the labels. And
// what a short warm call costs.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/connected.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/mean_field.hpp>
#include <hades/inference/sum_product.hpp>

#include "support/graph_shapes.hpp"
#include "support/inference_models.hpp"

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
  const detail::Stopwatch clock;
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

/// Random unaries, and Potts weights that at a node of mean degree are about as strong.
PairwiseModel<float> potts_model(const Topology& graph, int labels) {
  PairwiseModel<float> model(graph, labels);
  Random random(4);
  std::ranges::generate(model.unaries().reshaped(), [&] { return random.normal(); });
  const int potts = model.tables().add_potts();
  for (int edge = 0; edge < model.edge_count(); ++edge) {
    const double weight = random.uniform(0.1, 1) * model.node_count() / model.edge_count();
    model.term(edge) = {potts, static_cast<float>(weight)};
  }
  return model;
}

double seconds_to_solve(auto solver, const PairwiseModel<float>& model) {
  const detail::Stopwatch clock;
  benchmark::DoNotOptimize(solver.solve(model).iterations);
  return clock.seconds();
}

void solve_shapes(std::string_view job, int labels, const auto& solver) {
  time_shapes(job, [&](const Topology& graph) {
    return seconds_to_solve(solver, potts_model(graph, labels));
  });
}

constexpr SweepOptions ten_sweeps{.max_sweeps = 10, .tolerance = 0};

void every_shape() {
  solve_shapes("A cut", 2, GraphCut<float>{});
  solve_shapes("ICM", 5, Icm<float>{});
  solve_shapes("ICM and repair", 5, Connected<Icm<float>>({{.label = 1}}));
  solve_shapes("α-expansion", 5, AlphaExpansion<float>{});
  solve_shapes("TRW-S", 5, Trws<float>(ten_sweeps));
  solve_shapes("Sum-product", 5, SumProduct<float>(ten_sweeps));
  solve_shapes("Mean field", 5, MeanField<float>(ten_sweeps));
}

void marginals_by_labels() {
  for (const int labels : {2, 50, 500}) {
    const Instance instance = superpixel_instance(labels);
    print_figure(concatenate("10 sum-product sweeps, ", labels, " labels"),
                 seconds_to_solve(SumProduct<float>(ten_sweeps), instance.model), "TRW-S",
                 seconds_to_solve(Trws<float>(ten_sweeps), instance.model));
  }
}

[[maybe_unused]] const bool shapes_registered =
    register_once("every_shape", every_shape) &&
    register_once("marginals_by_labels", marginals_by_labels);

/// What a learner pays for each example: validation, set-up, the sweeps and one labelling.
void bp_warm_call(benchmark::State& state) {
  constexpr int sweeps = 2;
  const Instance instance = superpixel_instance(21);
  BeliefPropagation<float> solver({.label_every = sweeps});
  std::vector<float> messages;
  const detail::Stopwatch clock;
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(solver.solve(instance.model, messages, sweeps).energy);
  }
  print_figure("A warm BP call of two sweeps, 21 labels", clock.seconds() / state.iterations());
}
BENCHMARK(bp_warm_call)->Iterations(5000);

}  // namespace
}  // namespace hades::bench
