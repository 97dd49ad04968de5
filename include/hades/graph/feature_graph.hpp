// A graph with features on its nodes and edges: the input of a graph CRF, and its labels.
#pragma once

#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/graph/topology.hpp>

namespace hades {

/// The true label of a node that is unlabelled. Training leaves out the node and its edges.
inline constexpr int void_label = -1;

struct FeatureGraph {
  Topology topology;
  Matrix<float> node_features;         ///< One row per node.
  std::vector<float> shared_features;  ///< Features that every node has, stored once.
  std::vector<int> edge_types;         ///< Each edge's pairwise table; empty means table 0.
  Matrix<float> edge_features;         ///< One row per edge, or empty.
  Hierarchy hierarchy;                 ///< Left as it is, the graph has one level.
};

struct GraphLabels {
  std::vector<int> labels;
  std::vector<float> weights;  ///< In a truth, what each node counts in the loss; empty means 1.

  bool operator==(const GraphLabels&) const = default;
};

}  // namespace hades
