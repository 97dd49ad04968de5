// A network whose nodes are to be put on two sides, and two rewritings that speed up its max-flow.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hades/graph/pair_tables.hpp>

namespace hades::detail {

/// Costs `forward` if `from` is on side 0 and `to` on side 1, and `backward` the other way round.
struct CutEdge {
  int from = 0;
  int to = 0;
  double forward = 0;
  double backward = 0;
};

/// Edge costs are not negative. Any cost may be forbidden.
struct CutProblem {
  std::vector<std::array<double, 2>> costs;  ///< What each node pays on side 0 and on side 1.
  std::vector<CutEdge> edges;
};

/// Sends flow from the source to the sink over every path of one edge, which is far cheaper here
/// than in max-flow's search trees. No cut changes its cost.
inline void push_across_edges(CutProblem& problem) {
  for (auto& [from, to, forward, backward] : problem.edges) {
    auto& from_costs = problem.costs[from];
    auto& to_costs = problem.costs[to];
    const double from_excess = from_costs[1] - from_costs[0];
    const double to_excess = to_costs[1] - to_costs[0];
    const double flow = std::max(std::min({from_excess, forward, -to_excess}), 0.0) -
                        std::max(std::min({to_excess, backward, -from_excess}), 0.0);
    if (std::isfinite(flow)) {
      forward -= flow;
      backward += flow;
      from_costs[1] -= flow;
      to_costs[1] += flow;
    }
  }
}

/// Max-flow rescans a node's edges after each path through it, which takes quadratic time at a hub.
/// So a hub hands its edges to a tree of new nodes that no cut can part from it, a few to each.
/// `degrees` is scratch space.
inline void split_hubs(CutProblem& problem, std::vector<int>& degrees) {
  constexpr int hub_degree = 2048;
  constexpr int fan = 32;
  const int nodes = static_cast<int>(problem.costs.size());
  degrees.assign(nodes, 0);
  for (const CutEdge& edge : problem.edges) {
    ++degrees[edge.from];
    ++degrees[edge.to];
  }
  if (std::ranges::none_of(degrees, [](int degree) { return degree >= hub_degree; })) {
    return;
  }

  // Each tree is laid out like a heap, and its root hangs on the hub.
  std::vector<int> roots(nodes, 0);
  std::vector<CutEdge> ties;
  for (int hub = 0; hub < nodes; ++hub) {
    if (degrees[hub] < hub_degree) {
      continue;
    }
    const int root = roots[hub] = static_cast<int>(problem.costs.size());
    for (int piece = 0; piece * fan < degrees[hub]; ++piece) {
      const int parent = piece == 0 ? hub : root + (piece - 1) / fan;
      ties.push_back({parent, root + piece, forbidden<double>, forbidden<double>});
      problem.costs.push_back({0, 0});
    }
  }
  const auto hand_over = [&](int node) {
    return roots[node] == 0 ? node : roots[node] + --degrees[node] / fan;
  };
  for (CutEdge& edge : problem.edges) {
    edge.from = hand_over(edge.from);
    edge.to = hand_over(edge.to);
  }
  problem.edges.insert(problem.edges.end(), ties.begin(), ties.end());
}

}  // namespace hades::detail
