// A feature graph with the surrogate of every coarse level, summed once before training.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/graph/detail/surrogate.hpp>
#include <hades/graph/pieces.hpp>

namespace hades {

class TrainingGraph {
 public:
  TrainingGraph() : TrainingGraph({}, {}) {}

  /// The sums leave out the nodes that are void in `truth`.
  TrainingGraph(FeatureGraph graph, std::span<const int> truth)
      : truth_(truth.begin(), truth.end()) {
    graph.validate();
    const int nodes = graph.topology.node_count();
    require(std::ssize(truth) == nodes, "there are ", truth.size(), " labels for ", nodes,
            " nodes");
    hierarchy_ = graph.levels();
    for (int level = 0; level < hierarchy_.finest(); ++level) {
      levels_.push_back(detail::make_surrogate(graph, hierarchy_.groups(level),
                                               hierarchy_.group_count(level), truth));
    }
    if (hierarchy_.finest() > 0) {
      group_by_truth(graph);
    }
    levels_.push_back({std::move(graph), {}});
    list_labelled_nodes();
    list_connected_levels();
  }

  [[nodiscard]] const FeatureGraph& graph() const { return levels_.back().graph; }
  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] std::span<const int> truth() const { return truth_; }

  /// The finest level is the graph itself.
  [[nodiscard]] const detail::Surrogate& level(int index) const { return levels_[index]; }

  /// The nodes of a level that hold an atom that is not void, in ascending order.
  [[nodiscard]] std::span<const int> labelled_nodes(int level) const {
    return labelled_nodes_[level];
  }

  /// The levels on which every supernode is connected, so that a set of supernodes is connected
  /// exactly if their atoms are. The finest is always the last of them.
  [[nodiscard]] std::span<const int> connected_levels() const { return connected_levels_; }

  /// With coarse levels: the surrogate with a supernode for each of `true_labels`, which gives the
  /// truth's features without a pass over the atoms.
  [[nodiscard]] const detail::Surrogate& by_truth() const { return by_truth_; }
  [[nodiscard]] std::span<const int> true_labels() const { return true_labels_; }

 private:
  void group_by_truth(const FeatureGraph& graph) {
    true_labels_ = truth_;
    std::ranges::sort(true_labels_);
    true_labels_.erase(std::unique(true_labels_.begin(), true_labels_.end()), true_labels_.end());
    std::vector<int> groups;
    for (const int label : truth_) {
      groups.push_back(
          static_cast<int>(std::ranges::lower_bound(true_labels_, label) - true_labels_.begin()));
    }
    by_truth_ =
        detail::make_surrogate(graph, groups, static_cast<int>(true_labels_.size()), truth_);
  }

  void list_labelled_nodes() {
    labelled_nodes_.assign(levels_.size(), {});
    for (int level = 0; level < hierarchy_.level_count(); ++level) {
      const std::vector<int>& sizes = levels_[level].interior.sizes;
      for (int node = 0; node < hierarchy_.group_count(level); ++node) {
        if (sizes.empty() ? truth_[node] != void_label : sizes[node] > 0) {
          labelled_nodes_[level].push_back(node);
        }
      }
    }
  }

  void list_connected_levels() {
    for (int level = 0; level < hierarchy_.level_count(); ++level) {
      const std::span<const int> groups = hierarchy_.groups(level);
      const Pieces pieces = find_pieces(
          graph().topology, [](int /*atom*/) { return true; },
          [&](int from, int to) { return groups[from] == groups[to]; });
      if (pieces.count == hierarchy_.group_count(level)) {
        connected_levels_.push_back(level);
      }
    }
  }

  Hierarchy hierarchy_;
  std::vector<detail::Surrogate> levels_;
  std::vector<std::vector<int>> labelled_nodes_;
  std::vector<int> connected_levels_;
  std::vector<int> truth_;
  std::vector<int> true_labels_;
  detail::Surrogate by_truth_;
};

using GraphExample = Example<TrainingGraph, GraphLabels>;

[[nodiscard]] inline GraphExample make_graph_example(FeatureGraph graph, GraphLabels truth,
                                                     double weight = 1) {
  TrainingGraph input(std::move(graph), truth.labels);
  return {std::move(input), std::move(truth), weight};
}

}  // namespace hades
