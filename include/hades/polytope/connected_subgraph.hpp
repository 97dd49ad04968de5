// The maximum-weight connected subgraph of a Topology or of any Boost graph.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <boost/graph/graph_traits.hpp>
#include <boost/range/iterator_range_core.hpp>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/clp.hpp>
#include <hades/polytope/detail/mwcs/solver.hpp>

namespace hades {

template <class Node = int>
struct ConnectedSubgraph {
  std::vector<Node> nodes{};  ///< In the graph's order. Empty if no weight is positive.
  double weight = 0;
  double upper_bound = 0;  ///< No connected set weighs more.
  bool optimal = false;    ///< Whether the bound exceeds the weight by a millionth at most.
};

struct ConnectedSubgraphOptions {
  double time_limit = no_time_limit;  ///< In seconds. The best set so far is returned then.
};

/// Maximises the sum of `weights` over the node sets that are connected, the empty one included.
template <LinearProgram Lp = ClpProgram>
[[nodiscard]] ConnectedSubgraph<> max_weight_connected_subgraph(
    const Topology& topology, std::span<const double> weights,
    const ConnectedSubgraphOptions& options = {}) {
  require(std::ssize(weights) == topology.node_count(), "there are ", weights.size(),
          " weights, expected one for each of ", topology.node_count(), " nodes");
  constexpr double max_weight = 1e100;
  detail::mwcs::Instance instance{topology, {weights.begin(), weights.end()}};
  for (int node = 0; node < topology.node_count(); ++node) {
    require(std::abs(weights[node]) <= max_weight, "node ", node, " has the weight ", weights[node],
            ", expected a number within +-", max_weight);
    instance.members.push_back({node});
  }
  detail::validate_time_limit(options.time_limit);

  detail::mwcs::Solver<Lp> solver{detail::Deadline(options.time_limit)};
  const double bound = solver.solve(std::move(instance));
  ConnectedSubgraph<> result{solver.incumbent().nodes};
  std::ranges::sort(result.nodes);
  for (const int node : result.nodes) {
    result.weight += weights[node];
  }
  result.upper_bound = std::max(bound, result.weight);
  result.optimal = bound - result.weight <= 1e-6 * result.weight;
  return result;
}

/// The same for a Boost graph that lists its vertices and edges. `weights` is a vertex property
/// map. Directions, self-loops and repeated edges make no difference.
template <LinearProgram Lp = ClpProgram, class Graph, class WeightMap>
  requires requires(const Graph& graph) { vertices(graph), edges(graph); }
[[nodiscard]] auto max_weight_connected_subgraph(const Graph& graph, WeightMap weights,
                                                 const ConnectedSubgraphOptions& options = {}) {
  using Vertex = typename boost::graph_traits<Graph>::vertex_descriptor;
  std::vector<Vertex> listed;
  std::vector<double> listed_weights;
  std::map<Vertex, int> numbers;
  for (const Vertex vertex : boost::make_iterator_range(vertices(graph))) {
    numbers.emplace(vertex, listed.size());
    listed.push_back(vertex);
    listed_weights.push_back(get(weights, vertex));
  }
  std::vector<Edge> links;
  for (const auto edge : boost::make_iterator_range(edges(graph))) {
    const Edge link{numbers.at(source(edge, graph)), numbers.at(target(edge, graph))};
    if (link.from != link.to) {
      links.push_back(link);
    }
  }

  const Topology topology(static_cast<int>(listed.size()), std::move(links));
  const auto found = max_weight_connected_subgraph<Lp>(topology, listed_weights, options);
  ConnectedSubgraph<Vertex> result{{}, found.weight, found.upper_bound, found.optimal};
  for (const int node : found.nodes) {
    result.nodes.push_back(listed[node]);
  }
  return result;
}

}  // namespace hades
