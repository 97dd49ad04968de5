// Hands a graph CRF's scores to sum-product.
#pragma once

#include <concepts>
#include <numeric>
#include <vector>

#include <hades/inference/detail/forward_backward/scaled_sum_product.hpp>
#include <hades/model/detail/graph/scorer.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class GraphFactors {
 public:
  using Sums = ScaledSumProduct<Scalar>;

  explicit GraphFactors(const GraphLayout& layout) : layout_(&layout), scorer_(layout, 1) {}

  [[nodiscard]] bool shares_tables() const { return scorer_.shares_tables(); }

  void bind(Weights w, Sums& sums) {
    scorer_.bind(w);
    for (int type = 0; shares_tables() && type < layout_->table_count(); ++type) {
      sums.table(type).assign(layout_->labels(), scorer_.table(type));
    }
  }

  void score_nodes(const FeatureGraph& graph, Sums& sums) {
    all_nodes_.resize(graph.topology.node_count());
    std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
    sums.reset(graph.topology.node_count());
    scorer_.bind_shared(graph.shared_features);
    scorer_.score_nodes(
        graph, all_nodes_, [](int /*node*/) { return 1; },
        [&](int node, int label, Scalar score) { sums.scores(node)[label] = score; });
  }

  /// The link of an edge. One with features gets the table of the edge's own number.
  ScoredLink score_edge(const FeatureGraph& graph, int edge, Sums& sums) {
    const auto [from, to] = graph.topology.edge(edge);
    const int type = graph.edge_type(edge);
    if (shares_tables()) {
      return {from, to, type};
    }
    sums.table(edge).assign(layout_->labels(), scorer_.edge_table(type, graph.edge_row(edge)));
    return {from, to, edge};
  }

 private:
  const GraphLayout* layout_;
  GraphScorer<Scalar> scorer_;
  std::vector<int> all_nodes_;
};

}  // namespace hades::detail
