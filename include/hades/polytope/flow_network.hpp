// Minimum cuts between changing pairs of vertices, by Boost's Boykov-Kolmogorov max-flow.
#pragma once

#include <span>
#include <vector>

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/property_map/function_property_map.hpp>

#include <hades/graph/topology.hpp>
#include <hades/inference/flow_graph.hpp>

namespace hades::detail {

class FlowNetwork {
 public:
  /// A value of an LP solution up to this size carries no flow.
  static constexpr double negligible = 1e-9;

  FlowNetwork() = default;

  /// Each edge of `links` is an arc from its first end to its second.
  FlowNetwork(const Topology& links, std::span<const double> capacities)
      : parents_(links.node_count()), trees_(links.node_count()), depths_(links.node_count()) {
    std::vector<Index> first_arcs(links.edge_count());
    graph_.starts.push_back(0);
    for (int vertex = 0; vertex < links.node_count(); ++vertex) {
      for (const auto [neighbour, edge] : links.incident(vertex)) {
        const Index arc = num_edges(graph_);
        graph_.arcs.push_back({static_cast<Index>(neighbour), first_arcs[edge]});
        capacities_.push_back(links.edge(edge).from == vertex ? capacities[edge] : 0);
        if (vertex < neighbour) {
          first_arcs[edge] = arc;
        } else {
          graph_.arcs[first_arcs[edge]].twin = arc;
        }
      }
      graph_.starts.push_back(num_edges(graph_));
    }
  }

  /// The capacity of a minimum cut between two different vertices.
  double solve(int source, int sink) {
    flow::Arc* const arcs = graph_.arcs.data();
    return boost::boykov_kolmogorov_max_flow(
        graph_, capacities_.data(),
        boost::make_function_property_map<Index>(
            [arcs](Index arc) -> double& { return arcs[arc].residual; }),
        boost::make_function_property_map<Index>([arcs](Index arc) { return arcs[arc].twin; }),
        parents_.data(), trees_.data(), depths_.data(), boost::typed_identity_property_map<Index>{},
        source, sink);
  }

  /// Whether the vertex lies on the source's side of the minimum cut nearest to the source.
  [[nodiscard]] bool on_source_side(int vertex) const {
    return trees_[vertex] == boost::black_color;
  }

 private:
  using Index = flow::Index;

  flow::Graph graph_;
  std::vector<double> capacities_;
  std::vector<Index> parents_;
  std::vector<boost::default_color_type> trees_;
  std::vector<int> depths_;
};

}  // namespace hades::detail
