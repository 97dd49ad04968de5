// The exact method: shrink the graph by reductions and bounds, search the sets that hold its
// heaviest node, take that node out, and repeat.
#pragma once

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/mwcs/dual_ascent.hpp>
#include <hades/polytope/detail/mwcs/formulation.hpp>
#include <hades/polytope/detail/mwcs/heuristic.hpp>
#include <hades/polytope/detail/mwcs/reductions.hpp>
#include <hades/polytope/detail/search/search.hpp>

namespace hades::detail::mwcs {

/// `root` and the nodes from which a path leads to it at no loss, wherever one joins the path. A
/// set with any of them is no heavier than some set with `root`.
[[nodiscard]] inline std::vector<int> nodes_implying(const Instance& instance, int root) {
  std::vector<int> nodes{root};
  std::vector<bool> found(instance.node_count());
  found[root] = true;
  std::priority_queue<std::pair<double, int>> gains;  // Of the path from a node to the root.
  gains.emplace(instance.weights[root], root);
  while (!gains.empty() && gains.top().first >= 0) {
    const auto [gain, node] = gains.top();
    gains.pop();
    for (const auto [neighbour, edge] : instance.topology.incident(node)) {
      if (!found[neighbour]) {
        found[neighbour] = true;
        nodes.push_back(neighbour);
        gains.emplace(gain + instance.weights[neighbour], neighbour);
      }
    }
  }
  return nodes;
}

template <LinearProgram Lp>
class Solver {
 public:
  explicit Solver(const Deadline& deadline) : deadline_(deadline) {}

  /// Returns an upper bound on the weight of a connected set.
  double solve(Instance instance) {
    double searched_bound = 0;  // On the sets that hold a node taken out.
    double rest_bound = shrink(instance, {});
    while (rest_bound > incumbent_.weight && !deadline_.passed()) {
      const int root = instance.terminals().front();
      searched_bound = std::max(searched_bound, std::min(rest_bound, solve_rooted(instance, root)));
      rest_bound = std::min(rest_bound, shrink(instance, nodes_implying(instance, root)));
    }
    return std::max({incumbent_.weight, searched_bound, rest_bound});
  }

  [[nodiscard]] const Incumbent& incumbent() const { return incumbent_; }

 private:
  double solve_rooted(Instance instance, int root) {
    instance.root = root;
    const double bound = shrink(instance, {});
    if (bound <= incumbent_.weight || deadline_.passed()) {
      return bound;
    }
    const DualAscent ascent(instance, deadline_);
    // On denser graphs the arcs slow the LP by more than they tighten it.
    const bool with_arcs = instance.topology.edge_count() <= 4L * instance.node_count();
    RootedFormulation formulation(instance, ascent.moats(), with_arcs, incumbent_);
    return std::min(bound, -CutSearch<RootedFormulation, Lp>(formulation, deadline_).run());
  }

  /// Takes out `removed`, then alternates reductions and dual ascent while they bite. Returns a
  /// bound on the sets of the instance that beat the incumbent.
  double shrink(Instance& instance, std::vector<int> removed) {
    double bound = std::numeric_limits<double>::infinity();
    for (int round = 0;; ++round) {
      instance = Reducer(std::move(instance), removed, incumbent_).reduce(deadline_);
      const DualAscent ascent(instance, deadline_);
      bound = std::min(bound, ascent.bound());
      if (bound > incumbent_.weight) {
        offer_trees(instance, ascent.tolls(), round, incumbent_);
      }
      if (bound <= incumbent_.weight || deadline_.passed()) {
        return bound;
      }
      removed = ascent.useless_nodes(incumbent_.weight);
      if (std::ssize(removed) * 50 <= instance.node_count()) {
        return bound;
      }
    }
  }

  Deadline deadline_;
  Incumbent incumbent_;
};

}  // namespace hades::detail::mwcs
