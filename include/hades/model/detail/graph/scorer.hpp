// From a graph CRF's weights to the scores on which sum-product runs.
#pragma once

#include <numeric>
#include <vector>

#include <hades/graph/feature_graph.hpp>
#include <hades/inference/detail/forward_backward/scaled_sum_product.hpp>
#include <hades/model/detail/graph/layout.hpp>
#include <hades/model/detail/graph/row_products.hpp>

namespace hades::detail {

class GraphScorer {
 public:
  explicit GraphScorer(const GraphLayout& layout) : layout_(&layout) {}

  /// Without edge features, the edges of a type share the table of that number.
  [[nodiscard]] bool shares_tables() const { return layout_->options().edge_features == 0; }

  void bind(Weights w, ScaledSumProduct& sums) {
    weights_ = w;
    node_weights_ = Matrix<float>(label_rows().leftCols(layout_->options().node_features));
    for (int type = 0; shares_tables() && type < layout_->table_count(); ++type) {
      sums.table(type).assign(layout_->labels(), [&](int from, int to) {
        return layout_->pair_score(w, type, 0, from, to);
      });
    }
  }

  void score_nodes(const FeatureGraph& graph, ScaledSumProduct& sums) {
    const int nodes = graph.topology.node_count();
    const int shared = layout_->options().shared_features;
    shared_scores_.resize(1, layout_->labels());
    for (int label = 0; label < layout_->labels(); ++label) {
      shared_scores_(0, label) =
          label_rows().row(label).tail(shared).dot(view(graph.shared_features).cast<double>());
    }
    all_nodes_.resize(nodes);
    std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
    sums.reset(nodes);
    for_each_row_product(graph.node_features, all_nodes_, node_weights_,
                         [&](int node, int label, float score) {
                           sums.scores(node)[label] = score + shared_scores_(0, label);
                         });
  }

  /// The link of an edge. One with features gets the table of the edge's own number.
  ScoredLink score_edge(const FeatureGraph& graph, int edge, ScaledSumProduct& sums) const {
    const auto [from, to] = graph.topology.edge(edge);
    const int type = graph.edge_type(edge);
    if (shares_tables()) {
      return {from, to, type};
    }
    sums.table(edge).assign(layout_->labels(), [&](int from_label, int to_label) {
      double score = 0;
      for (int feature = 0; feature < graph.edge_width(); ++feature) {
        score += graph.edge_features(edge, feature) *
                 layout_->pair_score(weights_, type, feature, from_label, to_label);
      }
      return score;
    });
    return {from, to, edge};
  }

 private:
  [[nodiscard]] Eigen::Map<const Matrix<double>::Dense> label_rows() const {
    return {weights_.data(), layout_->labels(), layout_->row_width()};
  }

  const GraphLayout* layout_;
  Weights weights_;
  Matrix<float> node_weights_;
  Matrix<double> shared_scores_;
  std::vector<int> all_nodes_;
};

}  // namespace hades::detail
