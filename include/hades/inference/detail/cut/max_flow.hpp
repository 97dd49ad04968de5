// Maximum flow by Boost.Graph's Boykov-Kolmogorov algorithm, over a residual network in compressed
// sparse rows. An arc keeps its head, its twin and its capacity side by side.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/graph_traits.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/function_property_map.hpp>

namespace hades::detail::residual {

using Index = std::uint32_t;

struct Arc {
  Index head = 0;
  Index twin = 0;  ///< The arc in the other direction.
  double residual = 0;
};

/// An arc with both its ends, so that climbing a search tree takes one load a step.
struct Handle {
  Index tail = 0;
  Index head = 0;
  Index arc = 0;

  bool operator==(const Handle&) const = default;
};

struct HandleOf {
  const Arc* arcs = nullptr;
  Index tail = 0;

  Handle operator()(Index arc) const { return {tail, arcs[arc].head, arc}; }
};

/// For an arc whose tail is not known: that is its twin's head.
struct HandleOfAny {
  const Arc* arcs = nullptr;

  Handle operator()(Index arc) const { return {arcs[arcs[arc].twin].head, arcs[arc].head, arc}; }
};

using HandleIterator = boost::transform_iterator<HandleOf, boost::counting_iterator<Index>>;
using EdgeIterator = boost::transform_iterator<HandleOfAny, boost::counting_iterator<Index>>;

struct Graph {
  struct Traversal : boost::incidence_graph_tag,
                     boost::vertex_list_graph_tag,
                     boost::edge_list_graph_tag {};

  using vertex_descriptor = Index;
  using edge_descriptor = Handle;
  using vertex_iterator = boost::counting_iterator<Index>;
  using edge_iterator = EdgeIterator;
  using out_edge_iterator = HandleIterator;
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

inline Index num_vertices(const Graph& graph) {
  return static_cast<Index>(graph.starts.size() - 1);
}
inline Index num_edges(const Graph& graph) {
  return static_cast<Index>(graph.arcs.size());
}
inline std::pair<Graph::vertex_iterator, Graph::vertex_iterator> vertices(const Graph& graph) {
  return {0, num_vertices(graph)};
}
inline std::pair<EdgeIterator, EdgeIterator> edges(const Graph& graph) {
  const HandleOfAny handle_of{graph.arcs.data()};
  return {{0, handle_of}, {num_edges(graph), handle_of}};
}
inline std::pair<HandleIterator, HandleIterator> out_edges(Index vertex, const Graph& graph) {
  const HandleOf handle_of{graph.arcs.data(), vertex};
  return {{graph.starts[vertex], handle_of}, {graph.starts[vertex + 1], handle_of}};
}
inline Index out_degree(Index vertex, const Graph& graph) {
  return graph.starts[vertex + 1] - graph.starts[vertex];
}
inline Index source(Handle handle, const Graph& /*graph*/) {
  return handle.tail;
}
inline Index target(Handle handle, const Graph& /*graph*/) {
  return handle.head;
}

class MaxFlow {
 public:
  /// Sends all the flow that the residuals of `graph` allow, and returns its amount.
  double solve(Graph& graph, Index source, Index sink) {
    Arc* const arcs = graph.arcs.data();
    const auto residuals = boost::make_function_property_map<Handle>(
        [arcs](Handle handle) -> double& { return arcs[handle.arc].residual; });
    const auto twins = boost::make_function_property_map<Handle>(
        [arcs](Handle handle) { return Handle{handle.head, handle.tail, arcs[handle.arc].twin}; });
    parents_.resize(num_vertices(graph));
    trees_.resize(num_vertices(graph));
    depths_.assign(num_vertices(graph), 0);
    return boost::boykov_kolmogorov_max_flow(
        graph, residuals, residuals, twins, parents_.data(), trees_.data(), depths_.data(),
        boost::typed_identity_property_map<Index>{}, source, sink);
  }

  /// In the residual network that the last solve left.
  [[nodiscard]] bool reached_by_source(Index vertex) const {
    return trees_[vertex] == boost::black_color;
  }
  [[nodiscard]] bool reaches_sink(Index vertex) const {
    return trees_[vertex] == boost::white_color;
  }

 private:
  std::vector<Handle> parents_;
  std::vector<boost::default_color_type> trees_;
  std::vector<int> depths_;
};

}  // namespace hades::detail::residual
