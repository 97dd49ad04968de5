// The pairwise CRF on any graph. The score of a labelling y is
//
//   sum over nodes of <w[y_node], (node features, shared features)>
//   + sum over edges and their features of feature * table[type, feature][y_from, y_to].
#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/model/detail/graph/features.hpp>
#include <hades/model/detail/graph/likelihood.hpp>
#include <hades/model/detail/graph/loss.hpp>
#include <hades/model/detail/graph/oracle.hpp>
#include <hades/model/label_mask.hpp>
#include <hades/model/posterior.hpp>

namespace hades {

/// `Solver` decodes on every level, in training and in prediction. Make examples with
/// `make_graph_example`.
template <MapSolver Solver = Trws<float>>
class GraphCrf {
 public:
  using Input = TrainingGraph;
  using Output = GraphLabels;
  using Scalar = typename Solver::Scalar;

  explicit GraphCrf(GraphCrfOptions options, Solver solver = {})
      : layout_(std::move(options)), solver_(std::move(solver)) {}

  [[nodiscard]] const detail::GraphLayout& layout() const { return layout_; }
  [[nodiscard]] const Solver& solver() const { return solver_; }
  [[nodiscard]] int labels() const { return layout_.labels(); }
  [[nodiscard]] int dimension() const { return layout_.dimension(); }
  [[nodiscard]] std::vector<Sign> signs() const { return layout_.signs(); }

  [[nodiscard]] detail::GraphOracle<Solver> make_oracle() const {
    return {layout_, solver_, false};
  }
  [[nodiscard]] detail::GraphOracle<Solver> make_evaluation_oracle() const {
    return {layout_, solver_, true};
  }

  [[nodiscard]] detail::GraphLikelihood<double> make_likelihood() const {
    return {layout_, GraphCriterion::likelihood};
  }

  [[nodiscard]] double loss(const GraphLabels& truth, const GraphLabels& y) const {
    return detail::graph_loss(layout_.options().loss, truth, y);
  }

  /// In training, an output is void wherever the truth is.
  void add_features(const TrainingGraph& x, const GraphLabels& y, FeatureSink out) const {
    add_feature_difference(x, y, {}, out);
  }

  void add_feature_difference(const TrainingGraph& x, const GraphLabels& plus,
                              const GraphLabels& minus, FeatureSink out) const {
    detail::GraphFeatures<>(layout_, x, out).add_difference(plus.labels, minus.labels);
  }

  void validate(const TrainingGraph& x, const GraphLabels& truth) const {
    layout_.validate(x.graph());
    require(std::ranges::equal(x.truth(), truth.labels),
            "the true labels are not those that the graph was prepared with");
    require(truth.weights.empty() || truth.weights.size() == truth.labels.size(), "there are ",
            truth.weights.size(), " node weights for ", truth.labels.size(), " nodes");
    for (std::size_t node = 0; node < truth.labels.size(); ++node) {
      const int label = truth.labels[node];
      require(label >= void_label && label < labels(), "node ", node, " has label ", label,
              ", expected 0 to ", labels() - 1, " or void");
      const float weight = truth.weights.empty() ? 1 : truth.weights[node];
      require(weight >= 0 && std::isfinite(weight), "node ", node, " has weight ", weight,
              ", expected a finite number of at least 0");
    }
  }

  /// The negated scores of `graph`, which must outlive them, for any inference method.
  [[nodiscard]] PairwiseModel<Scalar> energy(Weights w, const FeatureGraph& graph,
                                             const LabelMask& allowed = {}) const {
    graph.validate();
    std::vector<int> nodes(graph.topology.node_count());
    std::iota(nodes.begin(), nodes.end(), 0);
    PairwiseModel<Scalar> model = energy_of_nodes(w, graph, nodes);
    if (allowed.rows() > 0) {
      Matrix<double> mask_scores(model.node_count(), labels());
      detail::apply_mask(allowed, mask_scores);
      model.unaries() -= mask_scores.view().cast<Scalar>();
    }
    return model;
  }

  /// The best labelling that the solver finds among those that the mask, a row per node, allows.
  [[nodiscard]] GraphLabels predict(Weights w, const FeatureGraph& graph,
                                    const LabelMask& allowed = {}) const {
    return solve(energy(w, graph, allowed));
  }

  /// Predicts for a graph as training sees it: its void nodes take no part and stay void.
  [[nodiscard]] GraphLabels predict(Weights w, const TrainingGraph& x) const {
    GraphLabels y = solve(energy_of_nodes(w, x.graph(), x.labelled_nodes(x.hierarchy().finest())));
    for (std::size_t node = 0; node < y.labels.size(); ++node) {
      y.labels[node] = x.truth()[node] == void_label ? void_label : y.labels[node];
    }
    return y;
  }

  /// The distribution over the labellings that the mask allows, by sum-product. It knows nothing of
  /// the solver's own constraints, such as connectivity.
  [[nodiscard]] Posterior posterior(Weights w, const FeatureGraph& graph,
                                    const LabelMask& allowed = {}) const {
    detail::validate_weights(w, dimension());
    graph.validate();
    layout_.validate(graph);
    detail::ScaledSumProduct<double> sums(labels());
    detail::GraphFactors<double> factors(layout_);
    factors.bind(w, sums);
    factors.score_nodes(graph, sums);
    for (int edge = 0; layout_.table_count() > 0 && edge < graph.topology.edge_count(); ++edge) {
      sums.add_link(factors.score_edge(graph, edge, sums));
    }
    return {std::move(sums), allowed};
  }

 private:
  [[nodiscard]] PairwiseModel<Scalar> energy_of_nodes(Weights w, const FeatureGraph& graph,
                                                      std::span<const int> nodes) const {
    detail::validate_weights(w, dimension());
    require(w.allFinite(), "a weight is not finite");
    layout_.validate(graph);
    detail::GraphEnergy<Scalar> builder(layout_);
    builder.bind(w, graph.shared_features);
    return std::move(builder.build(graph, {}, nodes));
  }

  [[nodiscard]] GraphLabels solve(const PairwiseModel<Scalar>& model) const {
    Solver solver = solver_;
    return {solver.solve(model).labels, {}};
  }

  detail::GraphLayout layout_;
  Solver solver_;
};

/// A graph CRF whose likelihood training uses another criterion.
template <class Crf>
class WithCriterion : public Crf {
 public:
  WithCriterion(const Crf& crf, GraphCriterion criterion) : Crf(crf), criterion_(criterion) {}

  [[nodiscard]] detail::GraphLikelihood<double> make_likelihood() const {
    return {this->layout(), criterion_};
  }

 private:
  GraphCriterion criterion_;
};

}  // namespace hades
