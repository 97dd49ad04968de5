// The connected pieces of a part of a graph.
#pragma once

#include <concepts>
#include <vector>

#include <hades/graph/topology.hpp>

namespace hades {

inline constexpr int no_node = -1;
inline constexpr int no_piece = -1;

struct Pieces {
  std::vector<int> of_node;  ///< Numbered in the order of their first nodes, or `no_piece`.
  int count = 0;
};

/// The pieces that the nodes with `inside(node)` form along the edges with `joined(from, to)`.
[[nodiscard]] Pieces find_pieces(const Topology& topology, std::predicate<int> auto inside,
                                 std::predicate<int, int> auto joined) {
  Pieces pieces{std::vector<int>(topology.node_count(), no_piece)};
  std::vector<int> pending;
  for (int first = 0; first < topology.node_count(); ++first) {
    if (pieces.of_node[first] != no_piece || !inside(first)) {
      continue;
    }
    pieces.of_node[first] = pieces.count;
    pending.push_back(first);
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      for (const auto [neighbour, edge] : topology.incident(node)) {
        if (pieces.of_node[neighbour] == no_piece && inside(neighbour) && joined(node, neighbour)) {
          pieces.of_node[neighbour] = pieces.count;
          pending.push_back(neighbour);
        }
      }
    }
    ++pieces.count;
  }
  return pieces;
}

/// The connected components of the subgraph induced by the nodes with `inside(node)`.
[[nodiscard]] Pieces find_pieces(const Topology& topology, std::predicate<int> auto inside) {
  return find_pieces(topology, inside, [](int /*from*/, int /*to*/) { return true; });
}

}  // namespace hades
