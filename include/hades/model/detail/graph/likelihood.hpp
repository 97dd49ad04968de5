// The likelihood of a graph CRF, and its cheaper stand-ins.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <hades/graph/training_graph.hpp>
#include <hades/model/detail/graph/factors.hpp>
#include <hades/model/detail/graph/row_products.hpp>
#include <hades/model/detail/likelihood_term.hpp>
#include <hades/model/label_mask.hpp>

namespace hades::detail {

/// Void nodes and their edges take no part.
template <std::floating_point Scalar>
class GraphLikelihood {
 public:
  GraphLikelihood(const GraphLayout& layout, GraphCriterion criterion)
      : layout_(&layout), criterion_(criterion), factors_(layout), sums_(layout.labels()) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    sum_ = sum;
    derivative_ = derivative;
    factors_.bind(w, sums_);
  }

  LikelihoodTerm add(const TrainingGraph& x, const GraphLabels& truth, double weight) {
    const FeatureGraph& graph = x.graph();
    factors_.score_nodes(graph, sums_);
    score_edges(graph, truth.labels);
    pin_void_nodes(truth.labels);
    const LikelihoodTerm term = differentiate(sums_, labels_, weight, derivative_);
    add_nodes(graph);
    for (const ScoredLink link : links_) {
      if (criterion_ == GraphCriterion::pseudolikelihood) {
        count_conditionals(link);
      }
      if (!factors_.shares_tables()) {
        add_table(link.table, graph.edge_type(link.table), graph.edge_row(link.table));
      }
    }
    return term;
  }

  void finish() {
    constexpr float one = 1;
    for (int type = 0; factors_.shares_tables() && type < layout_->table_count(); ++type) {
      add_table(type, type, {&one, 1});
    }
  }

 private:
  void score_edges(const FeatureGraph& graph, std::span<const int> truth) {
    links_.clear();
    const bool has_edges = layout_->table_count() > 0 && criterion_ != GraphCriterion::unary;
    for (int edge = 0; has_edges && edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      if (truth[from] == void_label || truth[to] == void_label) {
        continue;
      }
      const ScoredLink link = links_.emplace_back(factors_.score_edge(graph, edge, sums_));
      if (criterion_ == GraphCriterion::likelihood) {
        sums_.add_link(link);
      } else {
        const Matrix<Scalar>& table = sums_.table(link.table).scores;
        sums_.scores(from) += table.view().col(truth[to]);
        sums_.scores(to) += table.row(truth[from]).head(layout_->labels());
      }
    }
  }

  /// A node that can only take label 0, and truly has it, adds nothing.
  void pin_void_nodes(std::span<const int> truth) {
    labels_.assign(truth.begin(), truth.end());
    for (int node = 0; node < sums_.nodes(); ++node) {
      if (truth[node] == void_label) {
        labels_[node] = 0;
        sums_.scores(node).setConstant(forbidden_score);
        sums_.scores(node)[0] = 0;
      }
    }
  }

  void count_conditionals(ScoredLink link) {
    Matrix<Scalar>& counts = sums_.table(link.table).counts;
    counts.view().col(labels_[link.to]) += sums_.marginals().row(link.from).head(layout_->labels());
    counts.row(labels_[link.from]) += sums_.marginals().row(link.to);
  }

  void add_nodes(const FeatureGraph& graph) {
    if (sums_.nodes() == 0) {
      return;
    }
    const int width = graph.node_features.columns();
    const auto by_score = sums_.marginals().view().leftCols(layout_->labels());
    by_score_.resize(sums_.nodes(), layout_->labels());
    // Rounds values below 1e-31 to zero, since subnormal numbers would slow the product down.
    by_score_.view() = ((by_score.array() + 0x1p-50) - 0x1p-50).matrix().template cast<float>();
    if (derivative_ == Derivative::curvature) {
      squares_ = Matrix<float>(graph.node_features.view().cwiseAbs2());
    }
    const Matrix<float>& features =
        derivative_ == Derivative::curvature ? squares_ : graph.node_features;
    transposed_product(by_score_, features, by_weight_);

    for (int label = 0; label < layout_->labels(); ++label) {
      int index = label * layout_->row_width() + width;
      FeatureSink(sum_).add(index - width, by_weight_.row(label));
      const double total = by_score.col(label).sum();
      for (const float value : graph.shared_features) {
        sum_[index++] += total * chain_factor(value, derivative_);
      }
    }
  }

  void add_table(int table, int type, ConstVectorView<float> features) {
    const Matrix<Scalar>& counts = sums_.table(table).counts;
    for (int feature = 0; feature < features.size(); ++feature) {
      const double value = layout_->options().pairwise_scale * features[feature];
      for (int from = 0; from < layout_->labels(); ++from) {
        for (int to = 0; to < layout_->labels(); ++to) {
          layout_->for_each_entry(from, to, [&](int row, int column, double factor) {
            sum_[layout_->pair_index(type, feature, row, column)] +=
                chain_factor(factor * value, derivative_) * counts(from, to);
          });
        }
      }
    }
  }

  const GraphLayout* layout_;
  GraphCriterion criterion_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
  GraphFactors<Scalar> factors_;
  ScaledSumProduct<Scalar> sums_;
  std::vector<ScoredLink> links_;
  std::vector<int> labels_;
  Matrix<float> by_score_;
  Matrix<float> by_weight_;
  Matrix<float> squares_;
};

}  // namespace hades::detail
