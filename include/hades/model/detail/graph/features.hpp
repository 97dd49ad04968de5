// The features of a graph's labellings, from the coarsest sums that give them.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/feature_sink.hpp>
#include <hades/graph/detail/partition.hpp>
#include <hades/model/detail/graph/layout.hpp>

namespace hades::detail {

/// Adds features of one training graph to a sink. Void nodes and their edges have none.
template <CompiledOnUse = void>
class GraphFeatures {
 public:
  GraphFeatures(const GraphLayout& layout, const TrainingGraph& x, FeatureSink out)
      : layout_(layout), input_(x), out_(out) {
    if (!x.graph().shared_features.empty()) {
      atoms_by_label_.resize(layout.labels());
    }
  }

  /// phi(plus) - phi(minus) for two labellings of the atoms. An empty `minus` counts as all void.
  void add_difference(std::span<const int> plus, std::span<const int> minus) {
    if (!add_by_cells(plus, minus)) {
      add_level(input_.level(input_.hierarchy().finest()), plus, minus, 1);
    }
    add_shared_features();
  }

  /// phi(truth) - phi(labels) for a labelling of one level.
  void subtract_from_truth(int level, std::span<const int> labels) {
    if (level == input_.hierarchy().finest()) {
      add_level(input_.level(level), input_.truth(), labels, 1);
    } else {
      add_level(input_.by_truth(), input_.true_labels(), {}, 1);
      add_level(input_.level(level), labels, {}, -1);
    }
    add_shared_features();
  }

 private:
  /// Where one labelling is the truth and the other is smooth, as in training. Returns whether it
  /// was so.
  bool add_by_cells(std::span<const int> plus, std::span<const int> minus) {
    if (input_.hierarchy().finest() == 0 || minus.empty()) {
      return false;
    }
    const bool truth_is_plus = std::ranges::equal(plus, input_.truth());
    const std::span<const int> other = truth_is_plus ? minus : plus;
    if (!(truth_is_plus || std::ranges::equal(minus, input_.truth())) ||
        !input_.is_labelling(other, layout_.labels())) {
      return false;
    }
    Partition cells;
    cells.build(input_, other);
    // A cell adds one row of features, and a wrong atom two.
    if (cells.cell_count() >= 2 * count_wrong(other)) {
      return false;
    }
    const int sign = truth_is_plus ? 1 : -1;
    add_level(input_.by_truth(), input_.true_labels(), {}, sign);
    add_cells(cells, -sign);
    return true;
  }

  [[nodiscard]] int count_wrong(std::span<const int> labels) const {
    const std::span<const int> truth = input_.truth();
    return sum_in_lanes(static_cast<int>(labels.size()),
                        [&](int atom) { return static_cast<int>(labels[atom] != truth[atom]); });
  }

  /// Adds sign * (phi(plus) - phi(minus)), and skips what they agree on.
  void add_level(const Surrogate& level, std::span<const int> plus, std::span<const int> minus,
                 int sign) {
    const auto subtracted = [&](int node) { return minus.empty() ? void_label : minus[node]; };
    for (int node = 0; node < std::ssize(plus); ++node) {
      if (plus[node] != subtracted(node)) {
        add_node(level, node, plus[node], sign);
        add_node(level, node, subtracted(node), -sign);
      }
    }
    const FeatureGraph& graph = level.graph;
    for (int edge = 0; layout_.table_count() > 0 && edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      if (plus[from] != subtracted(from) || plus[to] != subtracted(to)) {
        add_edge(graph, edge, plus[from], plus[to], sign);
        add_edge(graph, edge, subtracted(from), subtracted(to), -sign);
      }
    }
  }

  void add_cells(const Partition& cells, int sign) {
    const std::span<const int> labels = cells.labels();
    cells.for_each_cell([&](int cell, int level, int node) {
      add_node(input_.level(level), node, labels[cell], sign);
    });
    if (layout_.table_count() > 0) {
      cells.for_each_link([&](int level, int edge, int from, int to) {
        add_edge(input_.level(level).graph, edge, labels[from], labels[to], sign);
      });
    }
  }

  /// A supernode's own features, and those of the edges inside it.
  void add_node(const Surrogate& level, int node, int label, int sign) {
    if (label == void_label) {
      return;
    }
    const auto& [graph, interior] = level;
    out_.scaled(sign).add(label * layout_.row_width(), graph.node_features.row(node));
    if (!atoms_by_label_.empty()) {
      atoms_by_label_[label] += sign * interior.size(node);
    }
    if (layout_.table_count() > 0) {
      interior.for_each_static_transition(node, [&](int type, ConstVectorView<float> features) {
        add_pair(type, features, label, label, sign);
      });
    }
  }

  void add_edge(const FeatureGraph& graph, int edge, int from_label, int to_label, int sign) {
    if (from_label != void_label && to_label != void_label) {
      add_pair(graph.edge_type(edge), graph.edge_row(edge), from_label, to_label, sign);
    }
  }

  void add_pair(int type, ConstVectorView<float> features, int from_label, int to_label, int sign) {
    const double scale = sign * layout_.options().pairwise_scale;
    for (int feature = 0; feature < features.size(); ++feature) {
      if (features[feature] != 0) {
        layout_.for_each_entry(from_label, to_label, [&](int row, int column, double factor) {
          out_.add(layout_.pair_index(type, feature, row, column),
                   scale * factor * features[feature]);
        });
      }
    }
  }

  /// Once per label, for all the atoms that were counted.
  void add_shared_features() {
    for (int label = 0; label < std::ssize(atoms_by_label_); ++label) {
      if (const int atoms = std::exchange(atoms_by_label_[label], 0); atoms != 0) {
        out_.scaled(atoms).add(label * layout_.row_width() + layout_.options().node_features,
                               view(input_.graph().shared_features));
      }
    }
  }

  const GraphLayout& layout_;
  const TrainingGraph& input_;
  FeatureSink out_;
  std::vector<int> atoms_by_label_;  ///< Empty without shared features.
};

}  // namespace hades::detail
