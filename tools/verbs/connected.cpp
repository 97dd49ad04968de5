// hades connected
#include "verbs/connected.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <hades/io/stp.hpp>
#include <hades/polytope/connected_subgraph.hpp>

namespace hades::cli {

void run_connected(const ConnectedArguments& arguments) {
  const auto [topology, weights] = read_stp(arguments.graph);
  ConnectedSubgraph<> best =
      max_weight_connected_subgraph(topology, weights, {.time_limit = arguments.time_limit});
  for (int& node : best.nodes) {
    ++node;  // The file counts from 1.
  }
  if (arguments.json) {
    const nlohmann::ordered_json summary{{"weight", best.weight},
                                         {"upper_bound", best.upper_bound},
                                         {"optimal", best.optimal},
                                         {"nodes", best.nodes}};
    fmt::print("{}\n", summary.dump());
    return;
  }
  fmt::print("weight {:.10g}, upper bound {:.10g}, {}\n", best.weight, best.upper_bound,
             best.optimal ? "proved optimal" : "not proved optimal");
  fmt::print("{} of {} nodes: {}\n", best.nodes.size(), weights.size(), fmt::join(best.nodes, " "));
}

}  // namespace hades::cli
