// Coarse versions of a feature graph. A labelling of the supernodes has exactly the features, and
// so the score, of the labelling of the atoms that it expands to.
#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/graph/feature_graph.hpp>

namespace hades::detail {

/// What lies inside the supernodes. For the atoms themselves it is empty.
struct Interior {
  std::vector<int> sizes;  ///< The labelled atoms of each supernode.
  /// A static transition is the edges of one type with both ends in one supernode, which score
  /// table[label][label]. Those of a supernode run from its start to that of the next.
  std::vector<int> static_starts;
  std::vector<int> static_types;
  Matrix<float> static_features;  ///< Their summed edge features.

  [[nodiscard]] int size(int node) const { return sizes.empty() ? 1 : sizes[node]; }

  void for_each_static_transition(int node,
                                  std::invocable<int, ConstVectorView<float>> auto&& visit) const {
    if (static_starts.empty()) {
      return;
    }
    for (int index = static_starts[node]; index < static_starts[node + 1]; ++index) {
      visit(static_types[index], static_features.row(index));
    }
  }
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
  interior.static_starts.assign(group_count + 1, 0);
  interior.static_features = within.sum([&](int node, int /*same*/, int type) {
    ++coarse.interior.static_starts[node + 1];
    coarse.interior.static_types.push_back(type);
  });
  std::vector<int>& starts = interior.static_starts;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return coarse;
}

}  // namespace hades::detail
