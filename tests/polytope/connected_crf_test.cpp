#include <algorithm>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/polytope/map_lp.hpp>

#include "polytope/small_graphs.hpp"
#include "support/random_graphs.hpp"

namespace hades::test::connected_crf {

using Crf = GraphCrf<BranchAndCut<>>;

Crf connected_crf(const GraphCrfOptions& options) {
  return Crf(options, BranchAndCut<>({.potentials = {{.label = 1}}}));
}

/// Whether the nodes with label 1 are connected, with the help of any void nodes.
bool joins_up(const Topology& graph, const GraphLabels& y) {
  NodeSet object = 0;
  NodeSet passable = 0;
  for (int node = 0; node < graph.node_count(); ++node) {
    object |= y.labels[node] == 1 ? 1U << node : 0;
    passable |= y.labels[node] == 1 || y.labels[node] == void_label ? 1U << node : 0;
  }
  return (reachable(graph, object & -object, passable) & object) == object;
}

/// Loss + score.
double value_of(const Crf& crf, const std::vector<double>& w, const GraphExample& example,
                const GraphLabels& y) {
  std::vector<double> features(w.size());
  crf.add_features(example.input, y, FeatureSink(features));
  return crf.loss(example.truth, y) + view(features).dot(view(w));
}

/// Over the connected labellings and the truth.
double best_value(const Crf& crf, const std::vector<double>& w, const GraphExample& example) {
  const TrainingGraph& x = example.input;
  double best = value_of(crf, w, example, example.truth);
  for_each_labelling(x, x.hierarchy().finest(), crf.labels(), [&](const GraphLabels& y) {
    if (joins_up(x.graph().topology, y)) {
      best = std::max(best, value_of(crf, w, example, y));
    }
  });
  return best;
}

TEST_CASE("a connected CRF skips levels with a split supernode, and void nodes connect") {
  Random random(10);
  int skipped = 0;
  int coarse = 0;
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const GraphCrfOptions options{.labels = 2, .node_features = 3, .edge_types = trial % 3};
    const Crf crf = connected_crf(options);
    const GraphExample example = random_graph_example(
        random, options,
        {.nodes = 10, .extra_edges = 2, .path = trial % 2 == 0, .void_share = 0.2});
    const TrainingGraph& x = example.input;
    const std::vector<double> w = random_weights(random, crf.dimension());

    auto oracle = crf.make_oracle();
    const int levels = oracle.bind(w, x, example.truth);
    skipped += x.hierarchy().level_count() - levels;
    coarse += levels - 1;
    GraphLabels y;
    for (int level = 0; level < levels; ++level) {
      REQUIRE(oracle.decode(level, y) == (level == levels - 1 ? 0 : unknown_excess));
      REQUIRE((joins_up(x.graph().topology, y) || y.labels == example.truth.labels));
    }
    REQUIRE(value_of(crf, w, example, y) ==
            doctest::Approx(best_value(crf, w, example)).epsilon(1e-4));
    REQUIRE(joins_up(x.graph().topology, crf.predict(w, x.graph())));
  }
  CHECK(skipped > 50);
  CHECK(coarse > 100);
}

TEST_CASE("a border leaves a CRF its finest level, and a soft potential no bound") {
  Random random(12);
  const GraphCrfOptions options{.labels = 2, .node_features = 3, .edge_types = 1};
  const GraphExample example = random_graph_example(random, options, {.nodes = 9, .path = true});
  const Crf crf(options, BranchAndCut<>({.potentials = {hole_free(1, {0, 8}, 0.5)}}));
  const std::vector<double> w = random_weights(random, crf.dimension());
  auto oracle = crf.make_oracle();
  REQUIRE(oracle.bind(w, example.input, example.truth) == 1);
  GraphLabels y;
  CHECK(oracle.decode(0, y) == unknown_excess);
}

TEST_CASE("training is certified even where the truth is not connected") {
  Random random(11);
  const GraphCrfOptions options{.labels = 2, .node_features = 3, .edge_types = 1};
  const Crf crf = connected_crf(options);
  std::vector<GraphExample> examples;
  for (int index = 0; index < 8; ++index) {
    examples.push_back(random_graph_example(random, options, {.nodes = 9, .path = true}));
  }
  REQUIRE_FALSE(std::ranges::all_of(examples, [](const GraphExample& example) {
    return joins_up(example.input.graph().topology, example.truth);
  }));

  constexpr double lambda = 0.5;
  const Result result = Bcfw{{.lambda = lambda}}.train(crf, examples);
  const std::vector<double>& w = result.weights;
  double primal = lambda / 2 * view(w).squaredNorm();
  for (const GraphExample& example : examples) {
    const double hinge = best_value(crf, w, example) - value_of(crf, w, example, example.truth);
    primal += hinge / static_cast<double>(examples.size());
  }
  CHECK(result.certified);
  CHECK(result.primal == doctest::Approx(primal).epsilon(1e-4));
  CHECK(*result.dual == doctest::Approx(primal).epsilon(0.02));
}

}  // namespace hades::test::connected_crf
