// The nodes and edges of a graph, apart from any data on them.
#pragma once

#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

/// The most nodes, and the most edges, that a graph may have: two entries for each fit an int.
inline constexpr int max_graph_size = (1 << 30) - 2;

/// The order of the ends matters to a pairwise table, whose rows are the labels of `from`.
struct Edge {
  int from = 0;
  int to = 0;

  bool operator==(const Edge&) const = default;
};

/// An edge as seen from one of its ends.
struct Incidence {
  int neighbour = 0;
  int edge = 0;
};

/// An immutable graph. Edges keep their order and may repeat; a self-loop is refused.
class Topology {
 public:
  Topology() = default;

  Topology(int node_count, std::vector<Edge> edges) : edges_(std::move(edges)) {
    require(node_count >= 0, "a graph cannot have ", node_count, " nodes");
    require(node_count <= max_graph_size && std::ssize(edges_) <= max_graph_size, "a graph of ",
            node_count, " nodes and ", edges_.size(), " edges is above the limit of 2^30 of each");
    starts_.assign(node_count + 1, 0);
    for (int index = 0; index < edge_count(); ++index) {
      const auto [from, to] = edges_[index];
      require(from >= 0 && from < node_count && to >= 0 && to < node_count, "edge ", index,
              " joins nodes ", from, " and ", to, ", but the graph has ", node_count, " nodes");
      require(from != to, "edge ", index, " joins node ", from, " to itself");
      ++starts_[from];
      ++starts_[to];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    incidences_.resize(2 * edges_.size());
    for (int index = edge_count() - 1; index >= 0; --index) {
      const auto [from, to] = edges_[index];
      incidences_[--starts_[from]] = {to, index};
      incidences_[--starts_[to]] = {from, index};
    }
  }

  [[nodiscard]] int node_count() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] int edge_count() const { return static_cast<int>(edges_.size()); }
  [[nodiscard]] std::span<const Edge> edges() const { return edges_; }
  [[nodiscard]] Edge edge(int index) const { return edges_[index]; }

  /// The edges at `node`, in the order of their indices.
  [[nodiscard]] std::span<const Incidence> incident(int node) const {
    return {incidences_.data() + starts_[node], incidences_.data() + starts_[node + 1]};
  }

 private:
  std::vector<Edge> edges_;
  std::vector<int> starts_{0};
  std::vector<Incidence> incidences_;
};

/// The 4-connected grid, in which node row * columns + column has edges to its right and below.
[[nodiscard]] inline Topology grid_topology(int rows, int columns) {
  constexpr double max_nodes = 1 << 28;
  require(rows >= 0 && columns >= 0 && 1.0 * rows * columns <= max_nodes, "a grid of ", rows, " x ",
          columns, " cells is outside the limit of 0 to 2^28 nodes");
  std::vector<Edge> edges;
  edges.reserve(std::size_t{2} * rows * columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int node = row * columns + column;
      if (column + 1 < columns) {
        edges.push_back({node, node + 1});
      }
      if (row + 1 < rows) {
        edges.push_back({node, node + columns});
      }
    }
  }
  return {rows * columns, std::move(edges)};
}

}  // namespace hades
