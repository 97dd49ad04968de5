// The tree of all regions of a hierarchy, on which a graph CRF's inference is exact.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hades/graph/feature_graph.hpp>

namespace hades {

namespace detail {

/// Each region's parent, or -1 on the coarsest level. The atoms come first and keep their numbers;
/// then come the coarser levels in turn, so a parent follows its children.
[[nodiscard]] inline std::vector<int> region_parents(const Hierarchy& hierarchy) {
  std::vector<int> parents;
  for (int level = hierarchy.finest(); level > 0; --level) {
    const int first_parent = static_cast<int>(parents.size()) + hierarchy.group_count(level);
    for (const int parent : hierarchy.parents(level)) {
      parents.push_back(first_parent + parent);
    }
  }
  parents.resize(parents.size() + hierarchy.group_count(0), -1);
  return parents;
}

}  // namespace detail

/// From a row per atom to a row per region, which is the sum over its atoms.
template <class Scalar>
[[nodiscard]] Matrix<Scalar> sum_over_regions(const Hierarchy& hierarchy,
                                              const Matrix<Scalar>& atoms) {
  require(atoms.rows() == hierarchy.atom_count(), "the hierarchy has ", hierarchy.atom_count(),
          " atoms, expected ", atoms.rows());
  const std::vector<int> parents = detail::region_parents(hierarchy);
  Matrix<Scalar> sums(static_cast<int>(parents.size()), atoms.columns());
  std::ranges::copy(atoms.values(), sums.values().begin());
  for (int region = 0; region < sums.rows() && parents[region] >= 0; ++region) {
    sums.row(parents[region]) += sums.row(region);
  }
  return sums;
}

/// A node per region of `graph.hierarchy`, with the mean features of its atoms, and an edge from
/// each region to its parent. An edge's type is its child's height above the atoms, up to
/// `edge_types` - 1. The graph's own edges are dropped.
[[nodiscard]] inline FeatureGraph region_tree(const FeatureGraph& graph, int edge_types) {
  require<OptionError>(edge_types >= 1, "a region tree needs an edge type");
  const Hierarchy hierarchy = graph.levels();
  FeatureGraph tree;
  tree.shared_features = graph.shared_features;
  tree.node_features = sum_over_regions(hierarchy, graph.node_features);
  const Matrix<int> sizes = sum_over_regions(hierarchy, Matrix<int>(hierarchy.atom_count(), 1, 1));
  for (int region = 0; region < sizes.rows(); ++region) {
    tree.node_features.row(region) /= static_cast<float>(sizes(region, 0));
  }

  const std::vector<int> parents = detail::region_parents(hierarchy);
  std::vector<int> heights(parents.size());
  std::vector<Edge> edges;
  for (int region = 0; region < sizes.rows() && parents[region] >= 0; ++region) {
    heights[parents[region]] = heights[region] + 1;
    edges.push_back({region, parents[region]});
    tree.edge_types.push_back(std::min(heights[region], edge_types - 1));
  }
  tree.topology = Topology(sizes.rows(), std::move(edges));
  return tree;
}

}  // namespace hades
