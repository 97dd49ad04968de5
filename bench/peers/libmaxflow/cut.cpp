// Graph cut against Boykov and Kolmogorov's libmaxflow, in its fastest, integer form. Both sides
// start from the model with no workspace, build their graph, cut it and read the labels.
#include <vector>

#include <benchmark/benchmark.h>
#include <maxflow.h>

#include <hades/inference/graph_cut.hpp>

#include "support/inference_models.hpp"

namespace hades::bench {
namespace {

std::vector<int> cut_with_libmaxflow(const PairwiseModel<float>& model) {
  maxflow::Graph_III graph(model.node_count(), model.edge_count());
  graph.add_node(model.node_count());
  for (int node = 0; node < model.node_count(); ++node) {
    const float* unary = model.padded_unary(node);
    graph.add_tweights(node, static_cast<int>(unary[1]), static_cast<int>(unary[0]));
  }
  for (int edge = 0; edge < model.edge_count(); ++edge) {
    const auto [from, to] = model.topology().edge(edge);
    const int weight = static_cast<int>(model.term(edge).weight);
    graph.add_edge(from, to, weight, weight);
  }
  graph.maxflow();
  std::vector<int> labels(model.node_count());
  for (int node = 0; node < model.node_count(); ++node) {
    labels[node] = graph.what_segment(node) == maxflow::Graph_III::SINK ? 1 : 0;
  }
  return labels;
}

void cut_against_libmaxflow(benchmark::State& state) {
  const Instance instance = grid_instance(480, 640, 2, static_cast<int>(state.range(0)));
  double energy = 0;
  std::vector<int> labels;
  time_side_by_side(
      state, concatenate("640 × 480 cut, mean edge weight ", state.range(0)),
      [&] { energy = GraphCut<float>{}.solve(instance.model).energy; }, "libmaxflow",
      [&] { labels = cut_with_libmaxflow(instance.model); });
  state.counters["energy_difference"] = energy - instance.model.energy(labels);
}
BENCHMARK(cut_against_libmaxflow)
    ->ArgName("smoothing")
    ->Arg(5)
    ->Arg(15)
    ->Arg(50)
    ->Arg(200)
    ->Iterations(5);

}  // namespace
}  // namespace hades::bench
