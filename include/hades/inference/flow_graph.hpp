// A residual network in compressed sparse rows, with the interface that Boost.Graph's max-flow
// expects. An arc keeps its head, its twin and its capacity side by side, and storage is reused.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <boost/graph/graph_traits.hpp>
#include <boost/iterator/counting_iterator.hpp>

namespace hades::detail::flow {

using Index = std::uint32_t;

struct Arc {
  Index head = 0;
  Index twin = 0;  ///< The arc in the other direction.
  double residual = 0;
};

struct Graph {
  struct Traversal : boost::incidence_graph_tag,
                     boost::vertex_list_graph_tag,
                     boost::edge_list_graph_tag {};

  using vertex_descriptor = Index;
  using edge_descriptor = Index;
  using vertex_iterator = boost::counting_iterator<Index>;
  using edge_iterator = boost::counting_iterator<Index>;
  using out_edge_iterator = boost::counting_iterator<Index>;
  using vertices_size_type = Index;
  using edges_size_type = Index;
  using degree_size_type = Index;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  using traversal_category = Traversal;

  static Index null_vertex() { return std::numeric_limits<Index>::max(); }

  std::vector<Index> starts;  ///< The arcs out of v are starts[v] up to starts[v + 1].
  std::vector<Arc> arcs;
};

using Range = std::pair<boost::counting_iterator<Index>, boost::counting_iterator<Index>>;

inline Index num_vertices(const Graph& graph) {
  return static_cast<Index>(graph.starts.size() - 1);
}
inline Index num_edges(const Graph& graph) {
  return static_cast<Index>(graph.arcs.size());
}
inline Range vertices(const Graph& graph) {
  return {0, num_vertices(graph)};
}
inline Range edges(const Graph& graph) {
  return {0, num_edges(graph)};
}
inline Range out_edges(Index vertex, const Graph& graph) {
  return {graph.starts[vertex], graph.starts[vertex + 1]};
}
inline Index out_degree(Index vertex, const Graph& graph) {
  return graph.starts[vertex + 1] - graph.starts[vertex];
}
inline Index target(Index arc, const Graph& graph) {
  return graph.arcs[arc].head;
}
inline Index source(Index arc, const Graph& graph) {
  return target(graph.arcs[arc].twin, graph);
}

}  // namespace hades::detail::flow
