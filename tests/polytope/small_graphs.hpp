// Seeded graphs small enough for sets of nodes to be bit masks, and answers by enumeration.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/graph/topology.hpp>

namespace hades::test {

using NodeSet = unsigned;

inline bool holds(NodeSet set, int node) {
  return (set >> node & 1U) != 0;
}

inline NodeSet as_set(std::span<const int> nodes) {
  NodeSet set = 0;
  for (const int node : nodes) {
    set |= 1U << node;
  }
  return set;
}

/// It may have repeated edges and several components.
inline Topology random_graph(int nodes, int edge_count, Random& random) {
  std::vector<Edge> edges;
  while (nodes > 1 && std::ssize(edges) < edge_count) {
    const Edge edge{random.below(nodes), random.below(nodes)};
    if (edge.from != edge.to) {
      edges.push_back(edge);
    }
  }
  return {nodes, std::move(edges)};
}

/// The nodes that paths within `allowed` reach from `start`.
inline NodeSet reachable(const Topology& graph, NodeSet start, NodeSet allowed) {
  NodeSet reached = start & allowed;
  for (NodeSet before = 0; before != reached;) {
    before = reached;
    for (const auto [from, to] : graph.edges()) {
      if (holds(reached, from) || holds(reached, to)) {
        reached |= (1U << from | 1U << to) & allowed;
      }
    }
  }
  return reached;
}

inline bool is_connected(const Topology& graph, NodeSet set) {
  return reachable(graph, set & -set, set) == set;
}

inline double sum_over(NodeSet set, std::span<const double> values) {
  double sum = 0;
  for (int node = 0; node < std::ssize(values); ++node) {
    sum += holds(set, node) ? values[node] : 0;
  }
  return sum;
}

/// The largest y_i + y_j - y(S) - 1 over all pairs and all sets S that separate them, or 0.
inline double largest_violation(const Topology& graph, std::span<const double> y) {
  double largest = 0;
  for (NodeSet separator = 0; separator < 1U << graph.node_count(); ++separator) {
    const double weight = sum_over(separator, y);
    for (int i = 0; weight < 1 && i < graph.node_count(); ++i) {
      const NodeSet near = reachable(graph, 1U << i, ~separator) | separator;
      for (int j = 0; j < i && !holds(separator, i); ++j) {
        largest = holds(near, j) ? largest : std::max(largest, y[i] + y[j] - weight - 1);
      }
    }
  }
  return largest;
}

}  // namespace hades::test
