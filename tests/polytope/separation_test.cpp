#include <algorithm>
#include <vector>

#include <doctest/doctest.h>

#include <hades/polytope/detail/separation/separation.hpp>

#include "polytope/small_graphs.hpp"

namespace hades::test::separation {

/// Zeros, ones and ties are as common as in the solutions of an LP.
std::vector<double> random_point(int nodes, Random& random) {
  std::vector<double> y(nodes);
  const bool on_a_lattice = random.below(2) == 0;
  for (double& value : y) {
    value = std::clamp(on_a_lattice ? random.below(5) / 4.0 : random.uniform(-0.3, 1.1), 0.0, 1.0);
  }
  return y;
}

void check_cut(const Topology& graph, std::span<const double> y, const detail::SeparatorCut& cut,
               double allowance) {
  const NodeSet separator = as_set(cut.separator);
  for (const int stray : cut.strays) {
    REQUIRE(y[cut.root] + y[stray] - sum_over(separator, y) > 1 + allowance);
    bool valid = true;
    for (NodeSet set = 0; set < 1U << graph.node_count(); ++set) {
      const bool breaks = holds(set, cut.root) && holds(set, stray) && (set & separator) == 0;
      valid = valid && !(breaks && is_connected(graph, set));
    }
    REQUIRE(valid);
    const NodeSet near = reachable(graph, 1U << stray, ~separator);
    REQUIRE((separator == 0 || (near & ~as_set(cut.enclosed)) == 0));
    for (const int needed : cut.separator) {
      REQUIRE(holds(reachable(graph, 1U << stray, ~separator | 1U << needed), cut.root));
    }
  }
}

TEST_CASE("separation finds a valid, minimal, violated cut whenever one is violated") {
  Random random(1);
  int violated_points = 0;
  constexpr int points = 1500;
  for (int trial = 0; trial < points; ++trial) {
    CAPTURE(trial);
    const int nodes = 1 + random.below(10);
    const Topology graph =
        trial % 5 == 0 ? grid_topology(3, 4) : random_graph(nodes, random.below(3 * nodes), random);
    const std::vector<double> y = random_point(graph.node_count(), random);
    const double allowance = trial % 3 == 0 ? 0.2 : 0;
    const int root = static_cast<int>(std::ranges::max_element(y) - y.begin());

    const std::vector<detail::SeparatorCut> cuts =
        detail::find_separator_cuts(graph, y, root, y, allowance);
    REQUIRE(cuts.empty() == (largest_violation(graph, y) <= allowance + detail::lp_tolerance));
    for (const detail::SeparatorCut& cut : cuts) {
      check_cut(graph, y, cut, allowance);
    }
    violated_points += cuts.empty() ? 0 : 1;
  }
  CHECK(violated_points > points / 5);
  CHECK(violated_points < points * 4 / 5);
}

TEST_CASE("of several lightest separators, the one nearest the stray is taken") {
  const std::vector<double> y{1, 0.25, 0.25, 0.25, 1};
  const std::vector<detail::SeparatorCut> cuts =
      detail::find_separator_cuts(grid_topology(1, 5), y, 0, y);
  REQUIRE(cuts.size() == 1);
  CHECK(cuts[0].strays == std::vector{4});
  CHECK(cuts[0].separator == std::vector{3});
}

}  // namespace hades::test::separation
