// Coarse versions of a feature graph. A labelling of the supernodes has exactly the features, and
// so the score, of the labelling of the atoms that it expands to.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/graph/feature_graph.hpp>

namespace hades::detail {

/// What lies inside the supernodes. For the atoms themselves it is empty.
struct Interior {
  /// Edges of one type with both ends in one supernode. They score table[label][label].
  struct StaticTransition {
    int node = 0;
    int type = 0;
  };

  std::vector<int> sizes;  ///< The labelled atoms of each supernode.
  std::vector<StaticTransition> static_transitions;
  Matrix<float> static_features;  ///< Their summed edge features.

  [[nodiscard]] int size(int node) const { return sizes.empty() ? 1 : sizes[node]; }
};

/// The graph has summed node features, and one edge per (from, to, type) with summed edge features;
/// where the atoms' edges have none, that is their count. Shared features stay with the atoms.
struct Surrogate {
  FeatureGraph graph;
  Interior interior;
};

/// Sums the features of edges that have the same ends and type, and lists them in that order.
class EdgeSums {
 public:
  using Key = std::tuple<int, int, int>;

  explicit EdgeSums(const FeatureGraph& fine) : fine_(fine) {}

  void add(int from, int to, int edge, bool counts) {
    entries_.push_back({{from, to, fine_.edge_type(edge)}, counts ? edge : -1});
  }

  /// Calls on_key(from, to, type) once per row of the result.
  Matrix<float> sum(std::invocable<int, int, int> auto&& on_key) {
    std::ranges::sort(entries_);
    Matrix<float> sums(static_cast<int>(entries_.size()), fine_.edge_width());
    int rows = 0;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const auto& [key, edge] = entries_[index];
      if (index == 0 || key != entries_[index - 1].first) {
        std::apply(on_key, key);
        ++rows;
      }
      if (edge >= 0) {
        sums.row(rows - 1) += fine_.edge_row(edge);
      }
    }
    return Matrix<float>(sums.view().topRows(rows));
  }

 private:
  const FeatureGraph& fine_;
  std::vector<std::pair<Key, int>> entries_;
};

/// Atoms that are void in `truth`, and their edges, add nothing to the sums. Such edges still join
/// their supernodes, with features of zero.
template <CompiledOnUse = void>
[[nodiscard]] Surrogate make_surrogate(const FeatureGraph& fine, std::span<const int> groups,
                                       int group_count, std::span<const int> truth) {
  Surrogate coarse;
  auto& [graph, interior] = coarse;
  graph.node_features.assign(group_count, fine.node_features.columns());
  interior.sizes.assign(group_count, 0);
  for (int atom = 0; atom < fine.topology.node_count(); ++atom) {
    if (truth[atom] != void_label) {
      graph.node_features.row(groups[atom]) += fine.node_features.row(atom);
      ++interior.sizes[groups[atom]];
    }
  }

  EdgeSums between(fine);
  EdgeSums within(fine);
  for (int edge = 0; edge < fine.topology.edge_count(); ++edge) {
    const auto [from, to] = fine.topology.edge(edge);
    const bool counts = truth[from] != void_label && truth[to] != void_label;
    if (groups[from] != groups[to]) {
      between.add(groups[from], groups[to], edge, counts);
    } else if (counts) {
      within.add(groups[from], groups[to], edge, counts);
    }
  }
  std::vector<Edge> edges;
  graph.edge_features = between.sum([&](int from, int to, int type) {
    edges.push_back({from, to});
    coarse.graph.edge_types.push_back(type);
  });
  graph.topology = Topology(group_count, std::move(edges));
  interior.static_features = within.sum([&](int node, int /*same*/, int type) {
    coarse.interior.static_transitions.push_back({node, type});
  });
  return coarse;
}

}  // namespace hades::detail
