// Log Z, marginals and gradients of the built-in models, against brute force and finite
// differences.
#include <algorithm>
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/gradient.hpp>
#include <hades/inference/sum_product.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/model/multiclass.hpp>

#include "support/random_features.hpp"
#include "support/random_graphs.hpp"

namespace likelihood_test {

using namespace hades;
using Labels = std::vector<int>;

double log_sum(const std::vector<double>& logs) {
  const double highest = std::ranges::max(logs);
  double sum = 0;
  for (const double value : logs) {
    sum += std::exp(value - highest);
  }
  return highest + std::log(sum);
}

void check_by_enumeration(const Posterior& posterior, auto&& score_of, double tolerance) {
  const Matrix<double>& marginals = posterior.marginals();
  const std::vector<Labels> all = test::every_labelling(marginals.rows(), marginals.columns());
  std::vector<double> scores(all.size());
  std::ranges::transform(all, scores.begin(), score_of);
  const double log_z = log_sum(scores);
  Matrix<double> expected(marginals.rows(), marginals.columns());
  for (std::size_t index = 0; index < all.size(); ++index) {
    for (int part = 0; part < expected.rows(); ++part) {
      expected(part, all[index][part]) += std::exp(scores[index] - log_z);
    }
  }
  CHECK(posterior.exact());
  CHECK(std::abs(posterior.log_z() - log_z) < tolerance);
  CHECK(std::abs(posterior.log_probability(all.back()) - (scores.back() - log_z)) < tolerance);
  CHECK((marginals.view() - expected.view()).norm() < tolerance);
}

ExampleOf<ChainCrf> random_sequence(const ChainOptions& options, int length, Random& random) {
  ExampleOf<ChainCrf> example;
  example.input.dense = test::random_features(random, length, options.dense_features);
  for (int position = 0; position < length; ++position) {
    example.input.sparse.add_row(test::random_entries(options.sparse_features, random));
    example.input.transitions.add_row(test::random_entries(options.transition_features, random));
    example.truth.push_back(random.below(options.labels));
  }
  return example;
}

template <Probabilistic P>
void require_right_gradient(const P& problem, Examples<P> examples, double tolerance) {
  const CheckReport report = check_gradient(problem, examples, {.tolerance = tolerance});
  CHECK_MESSAGE(report.passed(), report.summary());
  CHECK(report.comparisons > 0);
}

TEST_CASE("a chain's posterior equals brute force, also at scores of 1e4") {
  Random random(1);
  for (const double scale : {1.0, 20.0, 60.0, 1e4}) {
    for (int trial = 0; trial < 30; ++trial) {
      const ChainOptions options{2 + trial % 3, 2, 3, trial % 2};
      const ChainCrf crf(options);
      const Sequence x = random_sequence(options, 1 + trial % 5, random).input;
      std::vector<double> w = test::normal_weights(crf.dimension(), random);
      view(w) *= scale;
      const auto score_of = [&](const Labels& y) { return test::score_by_features(crf, w, x, y); };
      check_by_enumeration(crf.posterior(w, x), score_of, 1e-11 * scale);

      LabelMask allowed(x.length(), options.labels, 1);
      allowed(0, 0) = 0;
      const auto masked = [&](const Labels& y) {
        return y[0] == 0 ? detail::forbidden_score : score_of(y);
      };
      check_by_enumeration(crf.posterior(w, x, allowed), masked, 1e-11 * scale);
    }
  }
}

TEST_CASE("a sequence of 100,000 tokens stays finite") {
  Random random(2);
  const ChainOptions options{.labels = 3, .dense_features = 2};
  const ChainCrf crf(options);
  const Sequence x = random_sequence(options, 100'000, random).input;
  for (const double scale : {0.0, 1.0, 1e4}) {
    std::vector<double> w = test::normal_weights(crf.dimension(), random);
    view(w) *= scale;
    const Posterior posterior = crf.posterior(w, x);
    const double best = test::score_by_features(crf, w, x, crf.predict(w, x));
    CHECK(posterior.log_z() >= best * (1 - 1e-12));
    CHECK(posterior.log_z() <= (best + x.length() * std::log(3)) * (1 + 1e-12));
    CHECK(posterior.marginals().view().sum() == doctest::Approx(x.length()).epsilon(1e-9));
  }
}

TEST_CASE("chain and multiclass gradients equal finite differences") {
  Random random(3);
  for (const int labels : {1, 3, 12, 22, 26, 70}) {
    const ChainOptions options{labels, 3, 4, labels % 2};
    std::vector<ExampleOf<ChainCrf>> sequences;
    std::vector<ExampleOf<Multiclass>> items;
    for (const int length : {0, 1, 6, 14}) {
      sequences.push_back(random_sequence(options, length, random));
      items.push_back({test::random_features(3, 4, random), random.below(labels)});
    }
    require_right_gradient(ChainCrf(options), sequences, 1e-5);
    require_right_gradient(ChainCrf(with_seen_pairs(options, sequences)), sequences, 1e-5);
    require_right_gradient(Multiclass({labels, 3, 4}), items, 1e-5);
  }
}

TEST_CASE("the gradient is right where probabilities would underflow") {
  Random random(4);
  const ChainOptions options{3, 2, 2, 1};
  const std::vector sequences{random_sequence(options, 6, random)};
  CHECK(check_gradient(ChainCrf(options), sequences, {.spread = 200}).passed());
}

GraphCrfOptions graph_options(int edge_features) {
  return {.labels = 3,
          .node_features = 3,
          .shared_features = 2,
          .edge_types = 2,
          .edge_features = edge_features,
          .symmetric_types = {1},
          .pairwise_scale = 0.7,
          .boundary_weight = edge_features == 1 ? 1 : 2.5};
}

TEST_CASE("a tree's posterior equals brute force") {
  Random random(5);
  for (int trial = 0; trial < 20; ++trial) {
    const GraphCrf crf(graph_options(trial % 3));
    const TrainingGraph x = test::random_graph_example(random, crf.layout().options(), {}).input;
    const double scale = trial < 14 ? 1 : 1e4;
    std::vector<double> w = test::random_weights(random, crf.dimension());
    view(w) *= scale;
    const auto score_of = [&](const Labels& y) { return test::score_by_features(crf, w, x, {y}); };
    check_by_enumeration(crf.posterior(w, x.graph()), score_of, 1e-5 * scale);
  }
}

TEST_CASE("with cycles the posterior is Bethe's, and says that it is approximate") {
  Random random(6);
  const GraphCrf crf(graph_options(0));
  const FeatureGraph grid = [&] {
    FeatureGraph graph = grid_graph(3, 4, test::random_features(random, 12, 3));
    graph.shared_features = {1, -1};
    return graph;
  }();
  std::vector<double> w = test::random_weights(random, crf.dimension());
  view(w) *= 0.4;  // Weak couplings have a single fixed point.
  const Posterior posterior = crf.posterior(w, grid);
  SumProduct<float> other;
  const MarginalResult& expected = other.solve(crf.energy(w, grid));
  CHECK_FALSE(posterior.exact());
  CHECK(posterior.converged());
  CHECK(posterior.log_z() == doctest::Approx(expected.log_z).epsilon(1e-4));
  CHECK(posterior.marginals()(5, 1) == doctest::Approx(expected.marginals[5][1]).epsilon(1e-3));
}

TEST_CASE("a posterior whose messages keep swinging says so") {
  const GraphCrf crf({.labels = 2, .node_features = 1});
  FeatureGraph graph{.topology = Topology(4, {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}})};
  Random random(1);
  graph.node_features = test::random_features(random, 4, 1);
  int swinging = 0;
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<double> w = test::random_weights(random, crf.dimension());
    view(w) *= 4;
    swinging += crf.posterior(w, graph).converged() ? 0 : 1;
  }
  CHECK(swinging > 0);
}

TEST_CASE("graph gradients equal finite differences under every criterion") {
  Random random(7);
  for (const int edge_features : {0, 2}) {
    const GraphCrf crf(graph_options(edge_features));
    std::vector<GraphExample> examples;
    for (const test::GraphShape shape :
         {test::GraphShape{}, {.nodes = 9, .void_share = 0.3}, {.extra_edges = 3}}) {
      examples.push_back(test::random_graph_example(random, crf.layout().options(), shape));
    }
    for (const auto criterion :
         {GraphCriterion::likelihood, GraphCriterion::pseudolikelihood, GraphCriterion::unary}) {
      require_right_gradient(WithCriterion(crf, criterion), examples, 1e-3);
    }
  }
}

TEST_CASE("pseudolikelihood is the product of the conditionals") {
  Random random(8);
  const GraphCrf crf(graph_options(2));
  const GraphExample example =
      test::random_graph_example(random, crf.layout().options(), {.extra_edges = 4});
  const std::vector<double> w = test::random_weights(random, crf.dimension());
  double expected = 0;
  for (std::size_t node = 0; node < example.truth.labels.size(); ++node) {
    GraphLabels y = example.truth;
    std::vector<double> scores;
    for (y.labels[node] = 0; y.labels[node] < crf.labels(); ++y.labels[node]) {
      scores.push_back(test::score_by_features(crf, w, example.input, y));
    }
    expected += log_sum(scores) - scores[example.truth.labels[node]];
  }
  detail::GraphLikelihood<double> likelihood(crf.layout(), GraphCriterion::pseudolikelihood);
  std::vector<double> gradient(w.size());
  likelihood.start(w, gradient, Derivative::gradient);
  CHECK(likelihood.add(example.input, example.truth, 1).loss == doctest::Approx(expected));
}

}  // namespace likelihood_test
