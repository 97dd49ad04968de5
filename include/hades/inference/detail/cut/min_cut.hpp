// The minimum cut of a network with two terminals, by Boost.Graph's Boykov-Kolmogorov max-flow.
// Nodes whose side is plain from their own costs are settled first, which often leaves little.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/inference/detail/cut/cut_problem.hpp>
#include <hades/inference/detail/cut/max_flow.hpp>

namespace hades::detail {

class MinCut {
 public:
  /// Returns the least total cost, and uses `problem` up. Of all best cuts it finds the one with
  /// the fewest nodes on side 1.
  double solve(CutProblem& problem) {
    sides_.assign(problem.costs.size(), open);
    open_nodes_.resize(problem.costs.size());
    std::iota(open_nodes_.begin(), open_nodes_.end(), 0);
    stakes_.resize(problem.costs.size());
    double cost = 0;
    for (std::size_t before = std::numeric_limits<std::size_t>::max();
         open_nodes_.size() < before - before / worthwhile_share;) {
      before = open_nodes_.size();
      cost += settle_nodes(problem);
      cost += fold_edges(problem);
    }
    push_across_edges(problem);
    for (const int node : open_nodes_) {
      cost += std::ranges::min(problem.costs[node]);
    }
    if (cost < forbidden<double> && !open_nodes_.empty()) {
      split_hubs(problem, degrees_);
      for (auto added = sides_.size(); added < problem.costs.size(); ++added) {
        open_nodes_.push_back(static_cast<int>(added));
      }
      sides_.resize(problem.costs.size(), open);
      build_graph(problem);
      cost += max_flow();
    }
    return cost;
  }

  [[nodiscard]] int side(int node) const { return sides_[node] == 1 ? 1 : 0; }

 private:
  using Index = residual::Index;

  static constexpr std::uint8_t open = 2;
  /// Settling goes on while a round removes at least one node in so many.
  static constexpr std::size_t worthwhile_share = 4;
  /// Stands for a forbidden capacity, since flow is subtracted from it.
  static constexpr double uncuttable = std::numeric_limits<double>::max() / 4;

  /// Settles each node that prefers one side even if all its neighbours take the other.
  double settle_nodes(const CutProblem& problem) {
    for (const int node : open_nodes_) {
      stakes_[node] = problem.costs[node];
    }
    for (const auto& [from, to, forward, backward] : problem.edges) {
      stakes_[from][0] += forward;
      stakes_[from][1] += backward;
      stakes_[to][0] += backward;
      stakes_[to][1] += forward;
    }
    double cost = 0;
    std::erase_if(open_nodes_, [&](int node) {
      const auto& costs = problem.costs[node];
      const bool takes_zero = stakes_[node][0] <= costs[1];
      if (!takes_zero && stakes_[node][1] >= costs[0]) {
        return false;
      }
      sides_[node] = takes_zero ? 0 : 1;
      cost += costs[sides_[node]];
      return true;
    });
    return cost;
  }

  /// Turns the edges at settled nodes into costs of their other ends.
  double fold_edges(CutProblem& problem) const {
    double cost = 0;
    std::erase_if(problem.edges, [&](const CutEdge& edge) {
      const int from_side = sides_[edge.from];
      const int to_side = sides_[edge.to];
      if (from_side == open && to_side == open) {
        return false;
      }
      if (to_side == open) {
        problem.costs[edge.to][1 - from_side] += from_side == 0 ? edge.forward : edge.backward;
      } else if (from_side == open) {
        problem.costs[edge.from][1 - to_side] += to_side == 1 ? edge.forward : edge.backward;
      } else if (from_side != to_side) {
        cost += from_side == 0 ? edge.forward : edge.backward;
      }
      return true;
    });
    return cost;
  }

  /// The open nodes become vertices 0, 1, ..., followed by the source (side 0) and the sink.
  void build_graph(const CutProblem& problem) {
    const std::size_t arcs = 2 * (problem.edges.size() + open_nodes_.size());
    require(arcs < std::numeric_limits<Index>::max(), "a cut over ", arcs,
            " arcs is above the limit of 2^32");
    vertex_of_.resize(problem.costs.size());
    for (Index vertex = 0; vertex < source(); ++vertex) {
      vertex_of_[open_nodes_[vertex]] = vertex;
    }
    std::vector<Index>& next = graph_.starts;  // Counts, then fill positions, one place late.
    next.assign(sink() + 2, 0);
    for_each_arc_pair(problem, [&](Index tail, Index head, double, double) {
      ++next[tail + 1];
      ++next[head + 1];
    });
    graph_.arcs.resize(std::reduce(next.begin(), next.end()));
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
    for_each_arc_pair(problem, [&](Index tail, Index head, double forward, double backward) {
      const Index arc = next[tail + 1]++;
      const Index twin = next[head + 1]++;
      graph_.arcs[arc] = {head, twin, std::min(forward, uncuttable)};
      graph_.arcs[twin] = {tail, arc, std::min(backward, uncuttable)};
    });
  }

  void for_each_arc_pair(const CutProblem& problem, auto&& visit) const {
    for (Index vertex = 0; vertex < source(); ++vertex) {
      const auto [on_zero, on_one] = problem.costs[open_nodes_[vertex]];
      if (on_one > on_zero) {
        visit(source(), vertex, on_one - on_zero, 0.0);
      } else if (on_zero > on_one) {
        visit(vertex, sink(), on_zero - on_one, 0.0);
      }
    }
    for (const auto& [from, to, forward, backward] : problem.edges) {
      visit(vertex_of_[from], vertex_of_[to], forward, backward);
    }
  }

  double max_flow() {
    const double flow = max_flow_.solve(graph_, source(), sink());
    for (Index vertex = 0; vertex < source(); ++vertex) {
      sides_[open_nodes_[vertex]] = max_flow_.reaches_sink(vertex) ? 1 : 0;
    }
    return flow < uncuttable / 2 ? flow : forbidden<double>;
  }

  [[nodiscard]] Index source() const { return static_cast<Index>(open_nodes_.size()); }
  [[nodiscard]] Index sink() const { return source() + 1; }

  std::vector<std::uint8_t> sides_;
  std::vector<int> open_nodes_;
  std::vector<std::array<double, 2>> stakes_;  ///< The most that a node can pay on each side.
  std::vector<int> degrees_;
  std::vector<Index> vertex_of_;
  residual::Graph graph_;
  residual::MaxFlow max_flow_;
};

}  // namespace hades::detail
