#include <algorithm>
#include <vector>

#include <doctest/doctest.h>

#include <hades/graph/feature_graph.hpp>
#include <hades/graph/region_tree.hpp>

TEST_CASE("a hierarchy renumbers its groups, drops repeats and ends in the identity") {
  const hades::Hierarchy hierarchy(4, {{7, 7, 7, 7}, {5, 5, -1, -1}, {0, 0, 1, 1}});
  REQUIRE(hierarchy.level_count() == 3);
  CHECK(std::ranges::equal(hierarchy.groups(1), std::vector{0, 0, 1, 1}));
  CHECK(std::ranges::equal(hierarchy.groups(2), std::vector{0, 1, 2, 3}));
  CHECK(std::ranges::equal(hierarchy.parents(2), std::vector{0, 0, 1, 1}));
}

TEST_CASE("a hierarchy that does not nest is refused") {
  CHECK_THROWS_WITH(
      hades::Hierarchy(4, {{0, 0, 1, 1}, {0, 1, 1, 2}}),
      "the hierarchy does not nest: on level 1 the group of atom 2 spans two groups of level 0");
  CHECK_THROWS_AS(hades::Hierarchy(4, {{0, 0, 1}}), hades::Error);
}

TEST_CASE("a topology refuses edges out of range and self-loops, and takes repeats") {
  CHECK_THROWS_WITH(hades::Topology(2, {{0, 2}}),
                    "edge 0 joins nodes 0 and 2, but the graph has 2 nodes");
  CHECK_THROWS_WITH(hades::Topology(2, {{0, 1}, {1, 1}}), "edge 1 joins node 1 to itself");
  CHECK_THROWS_WITH(hades::Topology(1 << 30, {}), doctest::Contains("above the limit"));
  CHECK(hades::Topology(3, {{0, 1}, {1, 0}, {0, 1}}).incident(1).size() == 3);
}

TEST_CASE("a grid's edges are typed by direction, also in a single column") {
  CHECK(hades::grid_graph(2, 2, {4, 1}).edge_types == std::vector{0, 1, 1, 0});
  CHECK(hades::grid_graph(3, 1, {3, 1}).edge_types == std::vector{1, 1});
  CHECK_THROWS_AS((void)hades::grid_graph(2, 2, {3, 1}), hades::Error);
}

TEST_CASE("the region tree of a graph without a hierarchy is its nodes") {
  const hades::FeatureGraph tree = hades::region_tree(hades::grid_graph(2, 2, {4, 1}), 1);
  CHECK(tree.topology.node_count() == 4);
  CHECK(tree.topology.edge_count() == 0);
}

TEST_CASE("a region tree has every region, with its atoms' mean features") {
  using namespace hades;
  using Labels = std::vector<int>;
  FeatureGraph graph = grid_graph(1, 4, Matrix<float>(Eigen::Vector4f(1, 2, 6, 3)));
  graph.hierarchy = Hierarchy(4, {{0, 0, 0, 0}, {0, 0, 0, 1}});
  const FeatureGraph tree = region_tree(graph, 8);
  CHECK(detail::region_parents(graph.hierarchy) == Labels{4, 4, 4, 5, 6, 6, -1});
  CHECK(std::ranges::equal(tree.node_features.values(), std::vector<float>{1, 2, 6, 3, 3, 3, 3}));
  CHECK(tree.edge_types == Labels{0, 0, 0, 0, 1, 1});
  CHECK(tree.topology.edge(3) == Edge{3, 5});
}
