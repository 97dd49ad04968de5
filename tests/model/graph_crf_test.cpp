#include <cmath>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include "support/graph_scores.hpp"

namespace graph_crf_test {

using namespace hades;
using namespace hades::test;

static_assert(Predictor<GraphCrf<>>);

TEST_CASE("a coarse labelling scores as its expansion, in energy and in features") {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const auto example = random_graph_example(random, crf.layout().options(),
                                              {.nodes = 13, .extra_edges = 15, .void_share = 0.2});
    const TrainingGraph& x = example.input;
    const std::vector<double> w = random_weights(random, crf.dimension());
    detail::GraphEnergy<double> energy(crf.layout());
    energy.bind(w, x.graph().shared_features);
    for (int level = 0; level < x.hierarchy().finest(); ++level) {
      std::vector<int> coarse(x.hierarchy().group_count(level));
      std::ranges::generate(coarse, [&] { return random.below(3); });
      GraphLabels fine = example.truth;
      for (int atom = 0; atom < 13; ++atom) {
        fine.labels[atom] = fine.labels[atom] == void_label
                                ? void_label
                                : coarse[x.hierarchy().groups(level)[atom]];
      }
      const auto expected = doctest::Approx(plain_score(crf, w, x.graph(), fine)).epsilon(1e-4);
      const detail::Surrogate& surrogate = x.level(level);
      CHECK(-energy.build(surrogate.graph, surrogate.interior, x.labelled_nodes(level))
                 .energy(coarse) == expected);
      std::vector<double> features(w.size());
      crf.add_features(x, fine, FeatureSink(features));
      CHECK(view(features).dot(view(w)) == expected);
    }
  }
}

TEST_CASE("the graph oracle equals brute force wherever a level is a tree") {
  Random random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const bool path = trial % 3 == 0;
    auto example = random_graph_example(random, crf.layout().options(),
                                        {.nodes = 1 + trial % 7, .path = path, .void_share = 0.2});
    example.truth.weights[0] += trial % 2 == 0 ? 0 : 9;  // After the levels have summed them.
    const TrainingGraph& x = example.input;
    const std::vector<double> w = random_weights(random, crf.dimension());
    const auto value = [&](const GraphLabels& y) { return plain_value(crf, w, example, y); };
    auto oracle = crf.make_oracle();
    const int finest = oracle.bind(w, x, example.truth) - 1;
    for (int level = path ? 0 : finest; level <= finest; ++level) {
      double best = -std::numeric_limits<double>::infinity();
      for_each_labelling(x, level, 3,
                         [&](const GraphLabels& y) { best = std::max(best, value(y)); });
      GraphLabels y;
      CHECK(oracle.decode(level, y) == (level == finest ? 0 : unknown_excess));
      CHECK(value(y) == doctest::Approx(best).epsilon(1e-4));

      std::vector<double> difference(w.size());
      oracle.add_decoded_difference(FeatureSink(difference));
      crf.add_feature_difference(x, y, example.truth, FeatureSink(difference));
      CHECK(view(difference).norm() < 1e-4);
    }
  }
}

TEST_CASE("graph prediction equals brute force within a mask, and ties go to the lowest label") {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const auto example = random_graph_example(random, crf.layout().options(), {.nodes = 5});
    const FeatureGraph& graph = example.input.graph();
    const std::vector<double> w = random_weights(random, crf.dimension());
    LabelMask allowed(5, 3, 1);
    allowed(2, crf.predict(w, graph).labels[2]) = 0;
    double best = -std::numeric_limits<double>::infinity();
    for_each_labelling(
        example.input, example.input.hierarchy().finest(), 3, [&](const GraphLabels& y) {
          best =
              allowed(2, y.labels[2]) != 0 ? std::max(best, plain_score(crf, w, graph, y)) : best;
        });
    CHECK(plain_score(crf, w, graph, crf.predict(w, graph, allowed)) ==
          doctest::Approx(best).epsilon(1e-4));
    CHECK(crf.predict(std::vector<double>(w.size()), graph).labels == std::vector(5, 0));
  }
}

TEST_CASE("the graph loss weighs by node and by true class, and ignores void") {
  const GraphLabels truth{{0, 1, void_label, 1}, {1, 2, 100, 5}};
  const GraphLabels y{{1, 0, 0, 1}};
  CHECK(GraphCrf({}).loss(truth, y) == 3);
  CHECK(GraphCrf({.loss = {.class_weights = {10, 1}}}).loss(truth, y) == 12);
  CHECK(GraphCrf({.loss = {.normalized = true}}).loss(truth, y) == 3.0 / 8);

  GraphLabels many{std::vector(100, 1), std::vector(100, 2.0F)};
  many.labels[3] = void_label;
  GraphLabels half_wrong = many;
  std::fill_n(half_wrong.labels.begin(), 50, 0);
  CHECK(GraphCrf({.loss = {.class_weights = {1, 3}, .normalized = true}}).loss(many, half_wrong) ==
        doctest::Approx(3.0 * 49 / 99));
}

TEST_CASE("a graph's weight that is not a number gives an error and no labels") {
  Random random;
  const GraphCrf crf(varied_options(1));
  const GraphExample example = random_graph_example(random, varied_options(1), {});
  std::vector<double> w(crf.dimension());
  w.back() = std::nan("");
  CHECK_THROWS_WITH(static_cast<void>(crf.predict(w, example.input)),
                    doctest::Contains("not finite"));
}

TEST_CASE("a graph that does not suit the model is refused by name") {
  const GraphCrf crf({.labels = 2, .node_features = 2, .edge_types = 2});
  FeatureGraph graph = grid_graph(1, 2, {2, 2});
  const auto validate = [&](std::vector<int> labels) {
    const GraphExample example = make_graph_example(graph, {std::move(labels)});
    crf.validate(example.input, example.truth);
  };
  CHECK_THROWS_WITH(validate({0, 2}), "node 1 has label 2, expected 0 to 1 or void");
  CHECK_THROWS_WITH(validate({0}), "there are 1 labels for 2 nodes");
  graph.edge_types = {2};
  CHECK_THROWS_WITH(validate({0, 1}), "edge 0 has type 2, expected 0 to 1");
  graph.node_features(1, 0) = std::nanf("");
  CHECK_THROWS_WITH(validate({0, 1}), "feature 0 of node 1 is nan, expected a finite number");
}

}  // namespace graph_crf_test
