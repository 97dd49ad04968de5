// Tsukuba against the alpha-expansion of gco, through the C interface of the package gco-wrapper.
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/max_product.hpp>

#include "support/inference_models.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are the peer's.
extern "C" {
int gcoCreateGeneralGraph(int sites, int labels, int* handle);
int gcoSetDataCost(int handle, int* costs);
int gcoSetSmoothCost(int handle, int* costs);
int gcoSetNeighborPair(int handle, int first, int second, int weight);
int gcoExpansion(int handle, int cycles, long long* energy);
int gcoDestroyGraph(int handle);
}
// NOLINTEND(readability-identifier-naming)

namespace hades::bench {
namespace {

/// Expands until no move gains, and returns the energy.
double expand_with_gco(const PairwiseModel<float>& model) {
  const int labels = model.max_label_count();
  int handle = 0;
  gcoCreateGeneralGraph(model.node_count(), labels, &handle);
  Matrix<int> unaries(model.node_count(), labels);
  for (int node = 0; node < model.node_count(); ++node) {
    unaries.row(node) = model.unary(node).cast<int>();
  }
  gcoSetDataCost(handle, unaries.values().data());
  std::vector<int> table;
  for (int entry = 0; entry < labels * labels; ++entry) {
    table.push_back(static_cast<int>(model.tables().view(0)(entry / labels, entry % labels)));
  }
  gcoSetSmoothCost(handle, table.data());
  for (int edge = 0; edge < model.edge_count(); ++edge) {
    const auto [from, to] = model.topology().edge(edge);
    gcoSetNeighborPair(handle, from, to, static_cast<int>(model.term(edge).weight));
  }
  long long energy = 0;
  gcoExpansion(handle, -1, &energy);
  gcoDestroyGraph(handle);
  return static_cast<double>(energy);
}

template <MapSolver Solver>
void race_gco(benchmark::State& state, std::string_view method, const PairwiseModel<float>& model,
              const Solver& prototype) {
  double energy = 0;
  double gco_energy = 0;
  time_side_by_side(
      state, concatenate(tsukuba_name(state), ", ", method),
      [&] { energy = Solver(prototype).solve(model).energy; }, "gco",
      [&] { gco_energy = expand_with_gco(model); });
  state.counters["hades_energy"] = energy;
  state.counters["gco_energy"] = gco_energy;
}

/// TRW-S, from no workspace, for as many sweeps as it needs to reach gco's final energy.
void trws_against_gco(benchmark::State& state) {
  if (const auto tsukuba = tsukuba_instance(state, static_cast<float>(state.range(0)))) {
    constexpr int most_sweeps = 500;
    const double goal = expand_with_gco(tsukuba->model);
    Trws<float> solver;
    std::vector<float> messages;
    int sweeps = 1;
    while (solver.solve(tsukuba->model, messages, 1).energy > goal && sweeps < most_sweeps) {
      ++sweeps;
    }
    race_gco(state, "TRW-S to gco's energy", tsukuba->model, Trws<float>({.max_sweeps = sweeps}));
    state.counters["sweeps"] = sweeps;
  }
}
BENCHMARK(trws_against_gco)->ArgName("cap")->Arg(1)->Arg(2)->Iterations(1);

void expansion_against_gco(benchmark::State& state) {
  if (const auto tsukuba = tsukuba_instance(state, static_cast<float>(state.range(0)))) {
    race_gco(state, "α-expansion", tsukuba->model, AlphaExpansion<float>{});
  }
}
BENCHMARK(expansion_against_gco)->ArgName("cap")->Arg(1)->Arg(2)->Iterations(1);

}  // namespace
}  // namespace hades::bench
