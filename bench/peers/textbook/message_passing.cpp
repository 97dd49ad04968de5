// Message passing against the textbook baseline.
#include "peers/textbook/message_passing.hpp"

#include <string_view>

#include <benchmark/benchmark.h>

#include <hades/inference/max_product.hpp>

#include "support/inference_models.hpp"

namespace hades::bench {
namespace {

/// Both sides run the same sweeps from cold messages and read one labelling. The library's time
/// includes its validation and set-up.
template <bool Reweighted>
void race_textbook(benchmark::State& state, std::string_view name,
                   const PairwiseModel<float>& model, int sweeps) {
  SequentialMaxProduct<float, Reweighted> solver(
      {.max_sweeps = sweeps, .tolerance = 0, .label_every = sweeps});
  const MapResult result = solver.solve(model);
  TextbookPassing textbook(model, Reweighted);
  double textbook_energy = 0;
  time_side_by_side(
      state, concatenate(Reweighted ? "A TRW-S sweep, " : "A BP sweep, ", name),
      [&] { benchmark::DoNotOptimize(solver.solve(model).energy); }, "scalar textbook",
      [&] { textbook_energy = textbook.solve(result.iterations); }, result.iterations);
  state.counters["sweeps"] = result.iterations;
  state.counters["energy_ratio"] = result.energy / textbook_energy;
  if (Reweighted) {
    state.counters["bound_ratio"] = result.lower_bound / textbook.bound();
  }
}

void bp_general_tables(benchmark::State& state) {
  const int labels = static_cast<int>(state.range(0));
  race_textbook<false>(state, concatenate(labels, " labels"), superpixel_instance(labels).model,
                       100);
}
BENCHMARK(bp_general_tables)->Arg(21)->Iterations(20);

void trws_general_tables(benchmark::State& state) {
  const int labels = static_cast<int>(state.range(0));
  race_textbook<true>(state, concatenate(labels, " labels"), superpixel_instance(labels).model,
                      labels > 100 ? 2 : 100);
}
BENCHMARK(trws_general_tables)->Arg(2)->Arg(21)->Iterations(20);
BENCHMARK(trws_general_tables)->Arg(500)->Iterations(2);

void trws_tsukuba(benchmark::State& state) {
  if (const auto tsukuba = tsukuba_instance(state, static_cast<float>(state.range(0)))) {
    race_textbook<true>(state, tsukuba_name(state), tsukuba->model, 50);
  }
}
BENCHMARK(trws_tsukuba)->ArgName("cap")->Arg(1)->Arg(2)->Iterations(2);

}  // namespace
}  // namespace hades::bench
