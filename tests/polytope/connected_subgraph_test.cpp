#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include <boost/graph/adjacency_list.hpp>
#include <doctest/doctest.h>

#include <hades/inference/detail/deadline.hpp>
#include <hades/io/stp.hpp>
#include <hades/polytope/connected_subgraph.hpp>

#include "polytope/small_graphs.hpp"
#include "support/real_data.hpp"

namespace hades::test::subgraph {

std::vector<double> signed_weights(int nodes, Random& random) {
  std::vector<double> weights(nodes);
  const bool with_ties = random.below(2) == 0;
  for (double& weight : weights) {
    weight = random.below(3) == 0 ? random.uniform(0, 6) : random.uniform(-4, 0);
    weight = with_ties ? std::round(weight) : weight;
  }
  return weights;
}

/// The weight of the heaviest connected set that includes `required`.
double heaviest(const Topology& graph, std::span<const double> weights, NodeSet required = 0) {
  double best = sum_over(required, weights);
  for (NodeSet set = 0; set < 1U << graph.node_count(); ++set) {
    const double weight = sum_over(set, weights);
    if ((set & required) == required && weight > best && is_connected(graph, set)) {
      best = weight;
    }
  }
  return best;
}

detail::mwcs::Instance unreduced(const Topology& graph, const std::vector<double>& weights,
                                 int root) {
  detail::mwcs::Instance instance{graph, weights, {}, root};
  for (int node = 0; node < graph.node_count(); ++node) {
    instance.members.push_back({node});
  }
  return instance;
}

void check_is_connected(const Topology& graph, const std::vector<int>& nodes) {
  const auto chosen = [&](int node) { return std::ranges::binary_search(nodes, node); };
  CHECK(find_pieces(graph, chosen).count == 1);
}

TEST_CASE("the heaviest connected subgraph is that of brute force, at any scale") {
  Random random(2);
  for (int trial = 0; trial < 1500; ++trial) {
    CAPTURE(trial);
    const int nodes = 1 + random.below(13);
    const Topology graph = random_graph(nodes, random.below(3 * nodes), random);
    std::vector<double> weights = signed_weights(nodes, random);
    const double scale = std::pow(1e9, trial % 3 - 1);
    view(weights) *= scale;

    const ConnectedSubgraph<> found = max_weight_connected_subgraph(graph, weights);
    REQUIRE(found.weight / scale == doctest::Approx(heaviest(graph, weights) / scale));
    REQUIRE(found.weight == sum_over(as_set(found.nodes), weights));
    REQUIRE(is_connected(graph, as_set(found.nodes)));
    REQUIRE(found.optimal);
  }
}

TEST_CASE("dual ascent bounds the optimum and spares one of its sets") {
  Random random(3);
  for (int trial = 0; trial < 600; ++trial) {
    CAPTURE(trial);
    const Topology graph = random_graph(11, 10 + random.below(15), random);
    std::vector<double> weights = signed_weights(11, random);
    const bool rooted = trial % 2 == 0;
    weights[0] = 3;
    const double optimum = heaviest(graph, weights, rooted ? 1 : 0);

    const detail::mwcs::Instance instance = unreduced(graph, weights, rooted ? 0 : no_node);
    const detail::mwcs::DualAscent ascent(instance, detail::Deadline(no_time_limit));
    REQUIRE(ascent.bound() >= optimum - 1e-9);
    for (const int node : ascent.useless_nodes(optimum - 1e-3)) {
      weights[node] = -1e6;
    }
    REQUIRE(heaviest(graph, weights, rooted ? 1 : 0) == doctest::Approx(optimum));
  }
}

TEST_CASE("the rooted search alone proves the optimum, with arcs and without") {
  Random random(4);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const Topology simple = random_graph(13, 15 + random.below(12), random);
    std::vector<Edge> edges(simple.edges().begin(), simple.edges().end());
    std::ranges::sort(edges, {}, [](Edge edge) { return std::minmax({edge.from, edge.to}); });
    const auto same_ends = [](Edge a, Edge b) { return a == b || a == Edge{b.to, b.from}; };
    edges.erase(std::unique(edges.begin(), edges.end(), same_ends), edges.end());
    const Topology graph(13, edges);
    std::vector<double> weights = signed_weights(13, random);
    weights[0] = 100;

    const detail::mwcs::Instance instance = unreduced(graph, weights, 0);
    detail::mwcs::Incumbent incumbent;
    detail::mwcs::RootedFormulation formulation(instance, {}, trial % 2 == 0, incumbent);
    detail::CutSearch<detail::mwcs::RootedFormulation, ClpProgram> search(formulation,
                                                                          detail::Deadline(10));
    const double bound = -search.run();
    REQUIRE(incumbent.weight == doctest::Approx(heaviest(graph, weights)).epsilon(1e-9));
    REQUIRE(bound == doctest::Approx(incumbent.weight).epsilon(1e-8));
  }
}

TEST_CASE("empty, negative and disconnected graphs have their documented answers") {
  const ConnectedSubgraph<> of_nothing = max_weight_connected_subgraph(Topology(), {});
  CHECK(of_nothing.nodes.empty());
  CHECK(of_nothing.optimal);

  const Topology two_pairs(4, {{0, 1}, {2, 3}});
  const auto negative = max_weight_connected_subgraph(two_pairs, std::vector{-1., -2., -3., -4.});
  CHECK(negative.nodes.empty());
  CHECK(negative.upper_bound == 0);
  CHECK(max_weight_connected_subgraph(two_pairs, std::vector{4., -1., 2., 3.}).nodes ==
        std::vector{2, 3});

  CHECK_THROWS_WITH((void)max_weight_connected_subgraph(two_pairs, std::vector{1., 2.}),
                    doctest::Contains("2 weights"));
  CHECK_THROWS_WITH(
      (void)max_weight_connected_subgraph(two_pairs, std::vector{1., std::nan(""), 1., 1.}),
      doctest::Contains("node 1"));
}

TEST_CASE("with no time the set is connected and the bound holds") {
  Random random(5);
  const Topology grid = grid_topology(14, 14);
  const std::vector<double> weights = signed_weights(grid.node_count(), random);
  const ConnectedSubgraph<> best = max_weight_connected_subgraph(grid, weights);
  const ConnectedSubgraph<> hasty = max_weight_connected_subgraph(grid, weights, {.time_limit = 0});
  REQUIRE(best.optimal);
  CHECK_FALSE(hasty.optimal);
  CHECK(hasty.upper_bound >= best.weight);
  CHECK(hasty.weight > best.weight / 2);
  check_is_connected(grid, hasty.nodes);
}

TEST_CASE("a Boost graph without vertex indices gets its own descriptors back") {
  struct Gene {
    double score = 0;
  };
  boost::adjacency_list<boost::listS, boost::listS, boost::directedS, Gene> graph;
  const auto left = add_vertex({3}, graph);
  const auto bridge = add_vertex({-1}, graph);
  const auto right = add_vertex({2}, graph);
  add_edge(left, bridge, graph);
  add_edge(right, bridge, graph);
  add_edge(right, right, graph);
  add_edge(right, add_vertex({-5}, graph), graph);

  const auto found = max_weight_connected_subgraph(graph, get(&Gene::score, graph));
  CHECK(found.weight == 4);
  CHECK(found.nodes == std::vector{left, bridge, right});
}

REAL_DATA_TEST_CASE("every DIMACS instance is solved to its known optimum", "mwcs") {
  std::ifstream optima(data_path("mwcs/optima.tsv"));
  std::string name;
  std::string source;
  std::getline(optima, name);
  int solved = 0;
  for (double size = 0, optimum = 0; optima >> name >> size >> size >> optimum >> source;) {
    CAPTURE(name);
    const auto [graph, weights] = read_stp(data_path("mwcs") / name);
    const ConnectedSubgraph<> found = max_weight_connected_subgraph(graph, weights);
    CHECK(found.optimal);
    CHECK(std::abs(found.weight - optimum) < 1e-3);
    check_is_connected(graph, found.nodes);
    ++solved;
  }
  CHECK(solved >= 16);
}

}  // namespace hades::test::subgraph
