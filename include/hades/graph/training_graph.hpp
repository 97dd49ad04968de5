// A feature graph with the surrogate of every coarse level, summed once before training.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/graph/detail/atom_order.hpp>
#include <hades/graph/detail/lane_sum.hpp>
#include <hades/graph/detail/surrogate.hpp>
#include <hades/graph/detail/truth_weights.hpp>
#include <hades/graph/pieces.hpp>

namespace hades {

class TrainingGraph {
 public:
  TrainingGraph() : TrainingGraph({}, {}) {}

  /// The sums leave out the nodes that are void in `truth`. `weights` are those of the truth.
  TrainingGraph(FeatureGraph graph, std::span<const int> truth, std::span<const float> weights = {})
      : truth_(truth.begin(), truth.end()) {
    graph.validate();
    const int nodes = graph.topology.node_count();
    require(std::ssize(truth) == nodes, "there are ", truth.size(), " labels for ", nodes,
            " nodes");
    hierarchy_ = graph.levels();
    truth_weights_ = detail::TruthWeights(hierarchy_, truth, weights);
    atom_order_ = detail::AtomOrder(hierarchy_, truth);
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
  [[nodiscard]] const detail::TruthWeights& truth_weights() const { return truth_weights_; }
  [[nodiscard]] const detail::AtomOrder& atom_order() const { return atom_order_; }

  /// Whether `labels` is void where the truth is, and has one of `label_count` labels elsewhere.
  [[nodiscard]] bool is_labelling(std::span<const int> labels, int label_count) const {
    const auto faults = [&](int atom) { return fits(atom, labels[atom], label_count) ? 0 : 1; };
    return labels.size() == truth_.size() &&
           detail::sum_in_lanes(hierarchy_.atom_count(), faults) == 0;
  }

  /// Throws unless it is, and names the fault.
  void validate_labelling(std::span<const int> labels, int label_count) const {
    if (is_labelling(labels, label_count)) {
      return;
    }
    require(labels.size() == truth_.size(), "an output has ", labels.size(), " labels for ",
            truth_.size(), " nodes");
    int atom = 0;
    while (fits(atom, labels[atom], label_count)) {
      ++atom;
    }
    require(truth_[atom] != void_label, "node ", atom, " of an output has label ", labels[atom],
            ", expected void as in the truth");
    fail("node ", atom, " of an output has label ", labels[atom], ", expected 0 to ",
         label_count - 1);
  }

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

  /// Those of `true_labels` that are not void.
  [[nodiscard]] std::span<const int> present_labels() const {
    const bool has_void = !true_labels_.empty() && true_labels_.front() == void_label;
    return true_labels().subspan(has_void ? 1 : 0);
  }

 private:
  /// Without a branch, so that a pass over all atoms is vector code.
  [[nodiscard]] bool fits(int atom, int label, int label_count) const {
    const bool is_void = truth_[atom] == void_label;
    const int lowest = is_void ? void_label : 0;
    const int highest = is_void ? void_label : label_count - 1;
    return std::max(lowest, std::min(label, highest)) == label;
  }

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
  detail::TruthWeights truth_weights_;
  detail::AtomOrder atom_order_;
  std::vector<int> true_labels_;
  detail::Surrogate by_truth_;
};

using GraphExample = Example<TrainingGraph, GraphLabels>;

[[nodiscard]] inline GraphExample make_graph_example(FeatureGraph graph, GraphLabels truth,
                                                     double weight = 1) {
  TrainingGraph input(std::move(graph), truth.labels, truth.weights);
  return {std::move(input), std::move(truth), weight};
}

}  // namespace hades
