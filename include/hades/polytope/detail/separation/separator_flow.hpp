// Lightest node separators by max-flow: each node is an arc whose capacity is its value y.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <hades/graph/pieces.hpp>
#include <hades/polytope/detail/separation/flow_network.hpp>

namespace hades::detail {

/// Only nodes with y > 0 carry flow, and no separator of interest holds a node as large as the
/// root, so each piece of those is one vertex. Near an integral point little is left.
class SeparatorFlow {
 public:
  static constexpr double negligible = FlowNetwork::negligible;

  SeparatorFlow(const Topology& topology, std::span<const double> y, int root) {
    Pieces plateaus =
        find_pieces(topology, [&](int node) { return y[node] >= y[root] - negligible; });
    entries_ = exits_ = std::move(plateaus.of_node);
    int vertex_count = plateaus.count;
    std::vector<Edge> arcs;
    std::vector<double> capacities;
    for (int node = 0; node < topology.node_count(); ++node) {
      if (entries_[node] == no_piece && y[node] > negligible) {
        entries_[node] = vertex_count++;
        exits_[node] = vertex_count++;
        arcs.push_back({entries_[node], exits_[node]});
        capacities.push_back(y[node]);
      }
    }
    for (const auto [from, to] : topology.edges()) {
      if (carries_flow(from) && carries_flow(to) && entries_[from] != entries_[to]) {
        arcs.push_back({exits_[from], entries_[to]});
        arcs.push_back({exits_[to], entries_[from]});
      }
    }
    capacities.resize(arcs.size(), uncuttable);
    network_ = FlowNetwork(Topology(vertex_count, std::move(arcs)), capacities);
    sink_ = entries_[root];
  }

  /// The weight of the lightest separator between `stray` and the root.
  double solve(int stray) {
    return exits_[stray] == sink_ ? uncuttable : network_.solve(exits_[stray], sink_);
  }

  /// Whether `node` lies between the stray and the lightest separator nearest to it.
  [[nodiscard]] bool on_stray_side(int node) const {
    return carries_flow(node) && network_.on_source_side(exits_[node]);
  }

 private:
  /// More than any separator of a violated inequality weighs.
  static constexpr double uncuttable = 2;

  [[nodiscard]] bool carries_flow(int node) const { return entries_[node] != no_piece; }

  std::vector<int> entries_;  ///< The vertex by which flow enters each node.
  std::vector<int> exits_;
  FlowNetwork network_;
  int sink_ = 0;
};

}  // namespace hades::detail
