// What the graph CRF computes on cells of mixed levels: its local search, and feature differences.
#include <algorithm>
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include <hades/inference/connected.hpp>

#include "support/graph_scores.hpp"

namespace graph_search_test {

using namespace hades;
using namespace hades::test;

constexpr int side = 40;

/// A grid of random features under a quadtree. Its truth has a few stripes and some void nodes.
GraphExample quadtree_example(Random& random, const GraphCrfOptions& options) {
  FeatureGraph graph =
      grid_graph(side, side, random_features(random, side * side, options.node_features));
  const int edges = graph.topology.edge_count();
  graph.edge_features = random_features(random, edges, options.edge_features);
  graph.shared_features.assign(options.shared_features, 0.5F);
  std::vector<std::vector<int>> levels(5);
  GraphLabels truth;
  for (int node = 0; node < side * side; ++node) {
    const int row = node / side;
    const int column = node % side;
    for (int level = 0; level < 5; ++level) {
      levels[level].push_back((row >> (5 - level)) * side + (column >> (5 - level)));
    }
    const bool is_void = row + column < 9 || random.uniform() < 0.05;
    truth.labels.push_back(is_void ? void_label : (row + 2 * column) / 45);
    truth.weights.push_back(static_cast<float>(random.uniform(0.5, 2)));
  }
  graph.hierarchy = Hierarchy(side * side, levels);
  return make_graph_example(std::move(graph), std::move(truth));
}

/// A disc on a background, and a few specks.
GraphLabels smooth_output(Random& random, const GraphLabels& truth, int labels) {
  const int radius = 5 + random.below(side);
  const int inside = random.below(labels);
  GraphLabels y{truth.labels};
  for (int node = 0; node < side * side; ++node) {
    const int smooth = std::hypot(node / side, node % side - side) < radius ? inside : labels - 1;
    if (y.labels[node] != void_label) {
      y.labels[node] = random.uniform() < 0.01 ? random.below(labels) : smooth;
    }
  }
  return y;
}

TEST_CASE("any labelling of a partition's cells scores as its atoms do") {
  Random random(1);
  for (int trial = 0; trial < 28; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const GraphExample example = quadtree_example(random, crf.layout().options());
    const std::vector<double> w = random_weights(random, crf.dimension());
    GraphLabels y = smooth_output(random, example.truth, 3);
    detail::Partition cells;
    cells.build(example.input, y.labels, {trial % 3, trial % 2 * 500});
    CHECK(cells.cell_count() < side * side / 2);

    detail::GraphEnergy<double> energy(crf.layout());
    energy.bind(w, example.input.graph().shared_features);
    const PairwiseModel<double>& model = energy.build(cells);
    const auto score = [&] {
      return doctest::Approx(plain_score(crf, w, example.input.graph(), y))
          .scale(side * side)
          .epsilon(1e-6);
    };
    CHECK(-model.energy(cells.labels()) == score());
    std::vector<int> others(cells.cell_count());
    std::ranges::generate(others, [&] { return random.below(3); });
    cells.relabel(others, y.labels);
    CHECK(-model.energy(others) == score());
  }
}

TEST_CASE("a difference of features from cells is that of the atoms, in either order") {
  Random random(2);
  for (int trial = 0; trial < 28; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const auto [x, truth, weight] = quadtree_example(random, crf.layout().options());
    GraphLabels y = smooth_output(random, truth, 3);
    y.labels[0] = trial % 4 == 3 ? 1 : void_label;  // The sums lack a node that is truly void.
    const GraphLabels& plus = trial % 2 == 0 ? truth : y;
    const GraphLabels& minus = trial % 2 == 0 ? y : truth;
    std::vector<double> rest(crf.dimension());
    crf.add_feature_difference(x, plus, minus, FeatureSink(rest));
    CHECK(view(rest).norm() > 1);
    crf.add_features(x, minus, FeatureSink(rest));
    crf.add_features(x, plus, FeatureSink(rest).scaled(-1));
    CHECK(view(rest).norm() < 1e-3);
  }
}

TEST_CASE("improving an output raises its loss + score, and keeps void nodes void") {
  Random random(3);
  for (int trial = 0; trial < 28; ++trial) {
    const GraphCrf crf(varied_options(trial));
    const GraphExample example = quadtree_example(random, crf.layout().options());
    const std::vector<double> w = random_weights(random, crf.dimension());
    auto oracle = crf.make_oracle();
    const int finest = oracle.bind(w, example.input, example.truth) - 1;
    GraphLabels y = smooth_output(random, example.truth, 3);
    const double start = plain_value(crf, w, example, y);
    oracle.improve(y);
    CHECK(plain_value(crf, w, example, y) > start);
    CHECK(example.input.is_labelling(y.labels, 3));

    oracle.decode(finest, y);
    const double decoded = plain_value(crf, w, example, y);
    oracle.improve(y);
    CHECK(plain_value(crf, w, example, y) >= decoded - 1e-3);
  }
}

TEST_CASE("on one level an improved output gains from no change of one node") {
  Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    const GraphCrf crf(varied_options(trial));
    GraphExample example = random_graph_example(
        random, crf.layout().options(), {.nodes = 12, .extra_edges = 15, .void_share = 0.2});
    FeatureGraph graph = example.input.graph();
    graph.hierarchy = {};
    example = make_graph_example(graph, example.truth);
    const std::vector<double> w = random_weights(random, crf.dimension());
    auto oracle = crf.make_oracle();
    oracle.bind(w, example.input, example.truth);
    GraphLabels y{example.truth.labels};
    oracle.improve(y);
    const double value = plain_value(crf, w, example, y);
    for (const int node : example.input.labelled_nodes(0)) {
      GraphLabels other = y;
      for (other.labels[node] = 0; other.labels[node] < 3; ++other.labels[node]) {
        CHECK(plain_value(crf, w, example, other) <= value + 1e-4);
      }
    }
  }
}

TEST_CASE("improving moves a coarse boundary to the atoms where it belongs") {
  constexpr int nodes = 8192;
  constexpr int boundary = 3001;
  FeatureGraph path{.topology = grid_topology(1, nodes), .node_features = {nodes, 1, 1}};
  path.node_features.view().topRows(boundary).setConstant(-1);
  std::vector<std::vector<int>> levels(12, std::vector<int>(nodes));
  for (int level = 0; level < 12; ++level) {
    std::ranges::generate(levels[level],
                          [&, node = 0]() mutable { return node++ >> (12 - level); });
  }
  path.hierarchy = Hierarchy(nodes, levels);
  std::vector<int> expected(nodes, 1);
  std::fill_n(expected.begin(), boundary, 0);
  const GraphExample example = make_graph_example(path, {std::vector(nodes, 0)});
  const GraphCrf crf({.node_features = 1});
  const std::vector<double> w{-5, 5, 1, 0, 0, 1};

  auto oracle = crf.make_oracle();
  oracle.bind(w, example.input, example.truth);
  GraphLabels y;
  oracle.decode(7, y);
  CHECK(y.labels != expected);
  for (int search = 0; search < 4; ++search) {
    oracle.improve(y);
  }
  CHECK(y.labels == expected);
}

TEST_CASE("an output that does not fit is refused, and connectivity leaves one as it is") {
  const GraphExample example =
      make_graph_example(grid_graph(1, 3, {3, 1, 1}), {{0, 0, void_label}});
  const std::vector<double> w{0, 1, 0, 0, 0, 0};
  const auto improved = [&](const auto& crf, std::vector<int> labels) {
    auto oracle = crf.make_oracle();
    oracle.bind(w, example.input, example.truth);
    GraphLabels y{std::move(labels)};
    oracle.improve(y);
    return y.labels;
  };
  const GraphCrf crf({.node_features = 1});
  CHECK(improved(crf, {0, 0, void_label}) == std::vector{1, 1, void_label});
  CHECK_THROWS_WITH_AS(improved(crf, {0, 0}), "an output has 2 labels for 3 nodes", Error);
  CHECK_THROWS_WITH(improved(crf, {0, 2, void_label}),
                    "node 1 of an output has label 2, expected 0 to 1");
  CHECK_THROWS_WITH(improved(crf, {void_label, 0, void_label}),
                    "node 0 of an output has label -1, expected 0 to 1");
  CHECK_THROWS_WITH(improved(crf, {0, 0, 1}),
                    "node 2 of an output has label 1, expected void as in the truth");
  const GraphCrf connected({.node_features = 1}, Connected<Trws<>>{{.label = 1}});
  CHECK(improved(connected, {0, 0, void_label}) == std::vector{0, 0, void_label});
}

TEST_CASE("only a visit that decodes counts towards a cold start") {
  Random random(5);
  const GraphCrf crf(varied_options(1));
  const GraphExample example = quadtree_example(random, crf.layout().options());
  const std::vector<double> w = random_weights(random, crf.dimension());
  auto oracle = crf.make_oracle();
  decltype(oracle)::Memory memory;
  GraphLabels y = smooth_output(random, example.truth, 3);
  oracle.bind(w, example.input, example.truth, memory, 0);
  oracle.improve(y);
  CHECK(memory.visits == 0);
  oracle.decode(1, y);
  oracle.decode(2, y);
  CHECK(memory.visits == 1);
}

TEST_CASE("a warm coarse visit finds the few good labels among many") {
  constexpr int labels = 20;
  Random random(6);
  const GraphCrf crf({.labels = labels, .node_features = 3, .edge_types = 2});
  for (int trial = 0; trial < 10; ++trial) {
    const GraphExample example = quadtree_example(random, crf.layout().options());
    std::vector<double> w = random_weights(random, crf.dimension());
    view(w) *= 0.01;
    for (int strong = 0; strong < 12; ++strong) {
      w[3 * (labels - 1 - 3 * (strong / 3)) + strong % 3] = 10 * random.normal();
    }
    auto oracle = crf.make_oracle();
    decltype(oracle)::Memory memory;
    GraphLabels of_all;
    GraphLabels of_few;
    oracle.bind(w, example.input, example.truth);
    oracle.decode(3, of_all);
    oracle.bind(w, example.input, example.truth, memory, 0);
    oracle.decode(3, of_few);
    CHECK(memory.messages[3].empty());
    CHECK(plain_value(crf, w, example, of_few) ==
          doctest::Approx(plain_value(crf, w, example, of_all)).epsilon(0.01));
  }
}

}  // namespace graph_search_test
