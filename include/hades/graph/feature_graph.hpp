// A graph with features on its nodes and edges: the input of a graph CRF, and its labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/matrix.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/graph/topology.hpp>

namespace hades {

/// The true label of a node that is unlabelled. Training leaves out the node and its edges.
inline constexpr int void_label = -1;

namespace detail {

inline void require_finite_rows(const Matrix<float>& features, const char* owner) {
  for (int row = 0; row < features.rows(); ++row) {
    // Zero times NaN or infinity is NaN, so one vectorised sum tests the whole row.
    if ((0 * features.row(row)).sum() != 0) {
      const auto values = features.row(row);
      const auto bad = std::find_if_not(values.begin(), values.end(),
                                        [](float value) { return std::isfinite(value); });
      fail("feature ", bad - values.begin(), " of ", owner, " ", row, " is ", *bad,
           ", expected a finite number");
    }
  }
}

}  // namespace detail

struct FeatureGraph {
  Topology topology{};
  Matrix<float> node_features{};         ///< One row per node.
  std::vector<float> shared_features{};  ///< Features that every node has, stored once.
  std::vector<int> edge_types{};         ///< Each edge's pairwise table; empty means table 0.
  Matrix<float> edge_features{};         ///< One row per edge, or empty.
  Hierarchy hierarchy{};                 ///< Left as it is, the graph has one level.

  [[nodiscard]] int edge_type(int edge) const { return edge_types.empty() ? 0 : edge_types[edge]; }

  /// An edge without features has the single feature 1.
  [[nodiscard]] int edge_width() const { return std::max(1, edge_features.columns()); }
  [[nodiscard]] ConstVectorView<float> edge_row(int edge) const {
    static constexpr float one = 1;
    return edge_features.columns() == 0 ? ConstVectorView<float>(&one, 1) : edge_features.row(edge);
  }

  /// `hierarchy`, or the nodes alone if that was left as it is.
  [[nodiscard]] Hierarchy levels() const {
    return hierarchy.atom_count() == 0 ? Hierarchy(topology.node_count()) : hierarchy;
  }

  /// Throws unless the parts agree in size and every feature is finite.
  void validate() const {
    const int nodes = topology.node_count();
    const int edges = topology.edge_count();
    require(node_features.rows() == nodes, "there are ", node_features.rows(),
            " rows of node features for ", nodes, " nodes");
    require(edge_types.empty() || std::ssize(edge_types) == edges, "there are ", edge_types.size(),
            " edge types for ", edges, " edges");
    require(edge_features.columns() == 0 || edge_features.rows() == edges, "there are ",
            edge_features.rows(), " rows of edge features for ", edges, " edges");
    require(hierarchy.atom_count() == 0 || hierarchy.atom_count() == nodes, "the hierarchy has ",
            hierarchy.atom_count(), " atoms for ", nodes, " nodes");
    detail::require_finite_rows(node_features, "node");
    detail::require_finite_rows(edge_features, "edge");
    require(view(shared_features).allFinite(), "a shared feature is NaN or infinite");
  }
};

struct GraphLabels {
  std::vector<int> labels{};
  std::vector<float> weights{};  ///< In a truth, what each node counts in the loss; empty means 1.

  bool operator==(const GraphLabels&) const = default;
  void visit_state(Archive& archive) { archive(labels, weights); }
};

/// A 4-connected grid whose cells have the rows of `cell_features`, in reading order. Horizontal
/// edges have type 0 and run rightwards; vertical ones have type 1 and run downwards.
[[nodiscard]] inline FeatureGraph grid_graph(int rows, int columns, Matrix<float> cell_features) {
  FeatureGraph grid{.topology = grid_topology(rows, columns),
                    .node_features = std::move(cell_features)};
  for (const auto [from, to] : grid.topology.edges()) {
    grid.edge_types.push_back(to - from == columns ? 1 : 0);
  }
  grid.validate();
  return grid;
}

}  // namespace hades
