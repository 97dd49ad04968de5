// From a graph CRF's weights to the scores of a graph's nodes and edges, or to their negatives.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <hades/model/detail/graph/layout.hpp>
#include <hades/model/detail/graph/row_products.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class GraphScorer {
 public:
  /// With a `sign` of -1 it gives energies.
  GraphScorer(const GraphLayout& layout, int sign) : layout_(&layout), sign_(sign) {}

  /// Does the work that all graphs share. `w` must outlive its use.
  void bind(Weights w) {
    weights_ = w;
    const int width = layout_->options().node_features;
    node_weights_.resize(layout_->labels(), width);
    for (int label = 0; label < layout_->labels(); ++label) {
      node_weights_.row(label) = (sign_ * label_row(label).head(width)).template cast<float>();
    }
    bind_tables();
  }

  /// Does the work that all levels of one graph share.
  void bind_shared(const std::vector<float>& features) {
    shared_features_.assign(features.begin(), features.end());
    shared_scores_.resize(layout_->labels());
    for (int label = 0; label < layout_->labels(); ++label) {
      shared_scores_[label] =
          sign_ * label_row(label).tail(features.size()).dot(view(shared_features_));
    }
  }

  /// Calls emit(node, label, score) for each of `nodes`, which stands for `size_of(node)` atoms.
  void score_nodes(const FeatureGraph& graph, std::span<const int> nodes,
                   std::invocable<int> auto&& size_of,
                   std::invocable<int, int, Scalar> auto&& emit) const {
    for_each_row_product(graph.node_features, nodes, node_weights_,
                         [&](int node, int label, float own) {
                           emit(node, label, own + size_of(node) * shared_scores_[label]);
                         });
  }

  /// Without edge features, an edge is its type's table times its multiplicity.
  [[nodiscard]] bool shares_tables() const { return layout_->options().edge_features == 0; }

  /// The labels x labels table of an edge type's feature.
  [[nodiscard]] const Scalar* table(int type, int feature = 0) const {
    return &tables_(type * layout_->edge_width() + feature, 0);
  }

  /// The table of an edge with these features, valid until the next call.
  [[nodiscard]] const Scalar* edge_table(int type, ConstVectorView<float> features) {
    edge_table_.assign(tables_.columns(), 0);
    for (int feature = 0; feature < features.size(); ++feature) {
      if (features[feature] != 0) {
        view(edge_table_) +=
            features[feature] * tables_.row(type * layout_->edge_width() + feature);
      }
    }
    return edge_table_.data();
  }

 private:
  [[nodiscard]] auto label_row(int label) const {
    return weights_.segment(Eigen::Index{label} * layout_->row_width(), layout_->row_width());
  }

  void bind_tables() {
    const int labels = layout_->labels();
    const double scale = sign_ * layout_->options().pairwise_scale;
    tables_.resize(layout_->table_count(), labels * labels);
    for (int table = 0; table < tables_.rows(); ++table) {
      const int type = table / layout_->edge_width();
      const int first = layout_->pair_index(type, table % layout_->edge_width(), 0, 0);
      tables_.row(table) =
          (scale * weights_.segment(first, labels * labels)).template cast<Scalar>();
      for (int from = 1; layout_->is_symmetric(type) && from < labels; ++from) {
        for (int to = 0; to < from; ++to) {
          tables_(table, from * labels + to) = tables_(table, to * labels + from);
        }
      }
      if (layout_->options().boundary_weight != 1) {
        weigh_boundaries(&tables_(table, 0));
      }
    }
  }

  /// In place, since an entry depends only on itself and on the diagonal, which stays.
  void weigh_boundaries(Scalar* table) const {
    const int labels = layout_->labels();
    for (int from = 0; from < labels; ++from) {
      for (int to = 0; to < labels; ++to) {
        Scalar score = 0;
        layout_->for_each_entry(from, to, [&](int row, int column, double factor) {
          score += static_cast<Scalar>(factor) * table[row * labels + column];
        });
        table[from * labels + to] = score;
      }
    }
  }

  const GraphLayout* layout_;
  double sign_;
  Weights weights_;
  Matrix<float> node_weights_;
  std::vector<double> shared_features_;
  std::vector<Scalar> shared_scores_;
  Matrix<Scalar> tables_;  ///< One row per table.
  std::vector<Scalar> edge_table_;
};

}  // namespace hades::detail
