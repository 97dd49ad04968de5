// Any Boost graph as a Topology. Needs Boost.Graph (the target hades::boost_graph).
#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/range/iterator_range_core.hpp>

#include <hades/core/error.hpp>
#include <hades/graph/topology.hpp>

namespace hades {

/// A graph that can count its vertices and list its edges, in Boost.Graph's terms.
template <class Graph>
concept BoostEdgeListGraph = requires(const Graph& graph) {
  { num_vertices(graph) } -> std::integral;
  source(*edges(graph).first, graph);
  target(*edges(graph).first, graph);
};

/// Vertex v becomes node `index[v]`, and edge k is the k-th of `edges(graph)`, running from its
/// source to its target. Edges may repeat; a self-loop is an error.
template <BoostEdgeListGraph Graph, class VertexIndexMap>
[[nodiscard]] Topology to_topology(const Graph& graph, VertexIndexMap index) {
  const auto nodes = num_vertices(graph);
  require(std::cmp_less_equal(nodes, max_graph_size), "a graph of ", nodes,
          " vertices is above the limit of 2^30");
  std::vector<Edge> list;
  for (const auto& edge : boost::make_iterator_range(edges(graph))) {
    list.push_back({static_cast<int>(get(index, source(edge, graph))),
                    static_cast<int>(get(index, target(edge, graph)))});
  }
  return {static_cast<int>(nodes), std::move(list)};
}

/// The same with the graph's own vertex indices.
template <BoostEdgeListGraph Graph>
[[nodiscard]] Topology to_topology(const Graph& graph) {
  return to_topology(graph, get(boost::vertex_index, graph));
}

}  // namespace hades
