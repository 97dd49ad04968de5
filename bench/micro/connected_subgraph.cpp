// The maximum-weight connected subgraph of each STP file in the data set mwcs, and of generated
// graphs, to proved optimality.
#include <algorithm>
#include <filesystem>
#include <span>
#include <vector>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/io/stp.hpp>
#include <hades/polytope/connected_subgraph.hpp>

#include "support/figure.hpp"
#include "support/graph_shapes.hpp"

namespace hades::bench {
namespace {

void heaviest_subgraphs() {
  double total = 0;
  double slowest = 0;
  for (const auto& file : std::filesystem::directory_iterator(HADES_DATA_DIR "/mwcs")) {
    if (file.path().extension() == ".stp") {
      const WeightedGraph graph = read_stp(file.path());
      const detail::Stopwatch clock;
      const auto found =
          max_weight_connected_subgraph(graph.topology, graph.weights, {.time_limit = 30});
      total += clock.seconds();
      slowest = std::max(slowest, clock.seconds());
      require(found.optimal, file.path().string(), " was not proved");
    }
  }
  print_figure("Proving all DIMACS instances", total);
  print_figure("Proving the slowest of them", slowest);
}

/// A third of the nodes have a positive weight.
double seconds_to_prove(const Topology& graph) {
  Random random(5);
  std::vector<double> weights(graph.node_count());
  for (double& weight : weights) {
    weight = random.below(3) == 0 ? random.uniform(0, 3) : -random.uniform(0.5, 1.5);
  }
  const detail::Stopwatch clock;
  require(max_weight_connected_subgraph(graph, weights, {.time_limit = 10}).optimal,
          "a generated graph was not proved");
  return clock.seconds();
}

void subgraphs_of_shapes() {
  time_shapes("A heaviest subgraph", seconds_to_prove, std::span(shapes).first(shapes.size() - 2));
}

[[maybe_unused]] const bool subgraphs_registered =
    register_once("subgraphs", heaviest_subgraphs) &&
    register_once("subgraphs_of_shapes", subgraphs_of_shapes);

}  // namespace
}  // namespace hades::bench
