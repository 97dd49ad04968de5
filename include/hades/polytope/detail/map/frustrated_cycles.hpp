// Cycle inequalities for binary edges. Each edge prefers its ends equal or different, and round a
// cycle with an odd number of the second kind at least one edge is let down.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/detail/shortest_paths.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/map/local_polytope.hpp>
#include <hades/polytope/detail/search/cutting_plane_lp.hpp>

namespace hades::detail {

class FrustratedCycles {
 public:
  /// `conjunctions` must outlive the object.
  FrustratedCycles(int node_count, std::span<const Conjunction> conjunctions)
      : conjunctions_(conjunctions) {
    std::vector<Edge> edges;
    for (const Conjunction& link : conjunctions) {
      const int crossing = link.second.negated ? 0 : 1;
      edges.push_back({2 * link.edge.from, 2 * link.edge.to + crossing});
      edges.push_back({2 * link.edge.from + 1, 2 * link.edge.to + 1 - crossing});
    }
    double_cover_ = Topology(2 * node_count, std::move(edges));
    const Pieces pieces = find_pieces(double_cover_, [](int /*node*/) { return true; });
    for (int copy = 0; copy < 2 * node_count; copy += 2) {
      if (pieces.of_node[copy] == pieces.of_node[copy + 1]) {
        starts_.push_back(copy);
      }
    }
  }

  /// Appends violated inequalities, on cycles that start at different nodes.
  void separate(std::span<const double> x, const Deadline& deadline,
                std::vector<LpRow>& rows) const {
    constexpr double step_cost = 1e-4;  // Favours short cycles.
    const auto length = [&](int /*from*/, Incidence step) {
      const Conjunction& link = conjunctions_[step.edge / 2];
      const double let_down =
          2 * link.both.value(x) + 1 - link.first.value(x) - link.second.value(x);
      return std::max(let_down, 0.0) + step_cost;
    };
    ShortestPaths paths(double_cover_);
    std::vector<bool> on_a_cycle(double_cover_.node_count() / 2);
    for (const int start : starts_) {
      if (on_a_cycle[start / 2] || deadline.passed()) {
        continue;
      }
      paths.clear();
      paths.add_source(start);
      int node = start;
      while (node != start + 1 && paths.distance(node) < 1) {
        node = paths.settle(length);
      }
      if (paths.distance(node) < 1) {
        rows.push_back(cycle_row(paths, node, on_a_cycle));
      }
    }
  }

 private:
  /// The sum of 2 both + 1 - first - second over the edges of the path to `end` is at least 1.
  [[nodiscard]] LpRow cycle_row(const ShortestPaths& paths, int end,
                                std::vector<bool>& on_a_cycle) const {
    LpRow walk{.limit = -1};
    for (Incidence step = paths.previous(end); step.neighbour != no_node;
         step = paths.previous(step.neighbour)) {
      const Conjunction& link = conjunctions_[step.edge / 2];
      walk.add(link.both, -2);
      walk.add(!link.first, -1);
      walk.add(link.second, 1);
      on_a_cycle[step.neighbour / 2] = true;
    }
    std::map<int, double> sums;
    for (const auto [column, coefficient] : walk.terms) {
      sums[column] += coefficient;
    }
    LpRow row{.limit = walk.limit};
    for (const auto& [column, coefficient] : sums) {
      if (coefficient != 0) {
        row.add({column}, coefficient);
      }
    }
    return row;
  }

  std::span<const Conjunction> conjunctions_;
  /// Two copies of each node. An edge that prefers different ends crosses between the copies, so a
  /// path from one copy to the other is a frustrated cycle.
  Topology double_cover_;
  std::vector<int> starts_;  ///< The first copies of the nodes that have such a path.
};

}  // namespace hades::detail
