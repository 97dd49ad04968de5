// The maximum-weight connected subgraph of each STP file in the data set mwcs, to proved
// optimality.
#include <algorithm>
#include <filesystem>

#include <hades/core/stopwatch.hpp>
#include <hades/io/stp.hpp>
#include <hades/polytope/connected_subgraph.hpp>

#include "figure.hpp"

namespace hades::bench {
namespace {

void heaviest_subgraphs() {
  double total = 0;
  double slowest = 0;
  for (const auto& file : std::filesystem::directory_iterator(HADES_DATA_DIR "/mwcs")) {
    if (file.path().extension() == ".stp") {
      const WeightedGraph graph = read_stp(file.path());
      const Stopwatch clock;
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

[[maybe_unused]] const bool subgraphs_registered = register_once("subgraphs", heaviest_subgraphs);

}  // namespace
}  // namespace hades::bench
