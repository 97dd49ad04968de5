// Minimum cuts between changing pairs of vertices, by Boost's Boykov-Kolmogorov max-flow.
#pragma once

#include <span>
#include <vector>

#include <hades/graph/topology.hpp>
#include <hades/inference/detail/cut/max_flow.hpp>

namespace hades::detail {

class FlowNetwork {
 public:
  /// A value of an LP solution up to this size carries no flow.
  static constexpr double negligible = 1e-9;

  FlowNetwork() = default;

  /// Each edge of `links` is an arc from its first end to its second.
  FlowNetwork(const Topology& links, std::span<const double> capacities) {
    std::vector<Index> first_arcs(links.edge_count());
    graph_.starts.push_back(0);
    for (int vertex = 0; vertex < links.node_count(); ++vertex) {
      for (const auto [neighbour, edge] : links.incident(vertex)) {
        const Index arc = arc_count();
        graph_.arcs.push_back({static_cast<Index>(neighbour), first_arcs[edge]});
        capacities_.push_back(links.edge(edge).from == vertex ? capacities[edge] : 0);
        if (vertex < neighbour) {
          first_arcs[edge] = arc;
        } else {
          graph_.arcs[first_arcs[edge]].twin = arc;
        }
      }
      graph_.starts.push_back(arc_count());
    }
  }

  /// The capacity of a minimum cut between two different vertices.
  double solve(int source, int sink) {
    for (Index arc = 0; arc < arc_count(); ++arc) {
      graph_.arcs[arc].residual = capacities_[arc];
    }
    return max_flow_.solve(graph_, source, sink);
  }

  /// Whether the vertex lies on the source's side of the minimum cut nearest to the source.
  [[nodiscard]] bool on_source_side(int vertex) const {
    return max_flow_.reached_by_source(vertex);
  }

 private:
  using Index = residual::Index;

  [[nodiscard]] Index arc_count() const { return static_cast<Index>(graph_.arcs.size()); }

  residual::Graph graph_;
  std::vector<double> capacities_;
  residual::MaxFlow max_flow_;
};

}  // namespace hades::detail
