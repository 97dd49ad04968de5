// Graph CRFs of every kind, and their scores by definition.
#pragma once

#include <vector>

#include "support/random_graphs.hpp"

namespace hades::test {

/// Models with asymmetric tables, and each option that changes the scores.
inline GraphCrfOptions varied_options(int trial) {
  return {.labels = 3,
          .node_features = trial % 5 == 0 ? 37 : 3,
          .shared_features = trial % 3,
          .edge_types = trial % 7 == 0 ? 0 : 3,
          .edge_features = trial % 2 * 2,
          .symmetric_types = trial % 7 == 1 ? std::vector{1} : std::vector<int>{},
          .pairwise_scale = 0.7,
          .loss = {.class_weights = {1, 0.5, 2}, .normalized = trial % 4 == 0},
          .boundary_weight = trial % 3 == 1 ? 2.5 : 1};
}

/// The score from its definition, one term at a time.
inline double plain_score(const GraphCrf<>& crf, Weights w, const FeatureGraph& graph,
                          const GraphLabels& y) {
  const detail::GraphLayout& layout = crf.layout();
  double score = 0;
  for (int node = 0; node < graph.topology.node_count(); ++node) {
    Eigen::VectorXf features(layout.row_width());
    features << graph.node_features.row(node), view(graph.shared_features);
    if (y.labels[node] != void_label) {
      score += w.segment(y.labels[node] * layout.row_width(), layout.row_width())
                   .dot(features.cast<double>());
    }
  }
  for (int edge = 0; layout.table_count() > 0 && edge < graph.topology.edge_count(); ++edge) {
    const int from = y.labels[graph.topology.edge(edge).from];
    const int to = y.labels[graph.topology.edge(edge).to];
    for (int feature = 0; from != void_label && to != void_label && feature < graph.edge_width();
         ++feature) {
      const auto entry = [&](int row, int column) {
        return w[layout.pair_index(graph.edge_type(edge), feature, row, column)];
      };
      const double diagonal = (entry(from, from) + entry(to, to)) / 2;
      score += graph.edge_row(edge)[feature] * layout.options().pairwise_scale *
               (diagonal + layout.options().boundary_weight * (entry(from, to) - diagonal));
    }
  }
  return score;
}

/// Loss + score.
inline double plain_value(const GraphCrf<>& crf, Weights w, const GraphExample& example,
                          const GraphLabels& y) {
  return crf.loss(example.truth, y) + plain_score(crf, w, example.input.graph(), y);
}

}  // namespace hades::test
