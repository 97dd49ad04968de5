// The maximum-weight connected subgraph of each STP file in the data set mwcs, to proved
// optimality.
#include <filesystem>
#include <set>
#include <system_error>

#include <benchmark/benchmark.h>

#include <hades/io/stp.hpp>
#include <hades/polytope/connected_subgraph.hpp>

namespace hades::bench {
namespace {

void heaviest_subgraph(benchmark::State& state, const std::filesystem::path& file) {
  const WeightedGraph graph = read_stp(file);
  for ([[maybe_unused]] auto iteration : state) {
    const auto found =
        max_weight_connected_subgraph(graph.topology, graph.weights, {.time_limit = 30});
    state.counters["weight"] = found.weight;
    state.counters["proved"] = found.optimal ? 1 : 0;
  }
}

[[maybe_unused]] const bool subgraphs_registered = [] {
  std::error_code absent;
  const std::filesystem::directory_iterator folder(HADES_DATA_DIR "/mwcs", absent);
  for (const auto& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (file.extension() == ".stp") {
      benchmark::RegisterBenchmark(("subgraph/" + file.stem().string()).c_str(), heaviest_subgraph,
                                   file)
          ->Iterations(1)
          ->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace hades::bench
