// Columns for the arcs of a tree that leads from the root to every chosen node. Node separators
// let a ring of halves feed all its terminals from both sides; arcs make it pay for each direction.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/mwcs/instance.hpp>
#include <hades/polytope/detail/search/cutting_plane_lp.hpp>
#include <hades/polytope/detail/separation/flow_network.hpp>

namespace hades::detail::mwcs {

class Arborescence {
 public:
  /// `instance` is rooted, and must outlive the object.
  explicit Arborescence(const Instance& instance) : instance_(&instance) {}

  /// Adds two arcs for each edge to a program that has one column for each node. One arc enters
  /// each chosen node but the root.
  void extend(LpProblem& program) const {
    const Topology& topology = instance_->topology;
    program.costs.resize(topology.node_count() + 2 * topology.edges().size());
    for (int node = 0; node < topology.node_count(); ++node) {
      LpRow entered{.equality = true};
      for (const Incidence step : topology.incident(node)) {
        entered.add(arc_from(step.neighbour, step.edge));
      }
      if (node != instance_->root) {
        entered.add({node}, -1);
      }
      program.rows.push_back(std::move(entered));
    }
  }

  /// Appends rows that `x` violates.
  void separate(std::span<const double> x, const Deadline& deadline,
                std::vector<LpRow>& rows) const {
    add_local_rows(x, rows);
    FlowNetwork network = backward_network(x);
    for (const int terminal : instance_->terminals()) {
      if (terminal == instance_->root || x[terminal] <= lp_tolerance || deadline.passed()) {
        continue;
      }
      network.solve(terminal, instance_->root);
      keep_if_violated(cut_row(terminal, network), x, rows);
    }
  }

 private:
  [[nodiscard]] Literal arc_from(int node, int edge) const {
    const bool forwards = instance_->topology.edge(edge).from == node;
    return {instance_->node_count() + 2 * edge + (forwards ? 0 : 1)};
  }

  static void keep_if_violated(LpRow row, std::span<const double> x, std::vector<LpRow>& rows) {
    if (row.slack(x) < -lp_tolerance) {
      rows.push_back(std::move(row));
    }
  }

  /// An edge is used one way at most, and only at chosen nodes. An arc leaves each chosen node that
  /// is no terminal.
  void add_local_rows(std::span<const double> x, std::vector<LpRow>& rows) const {
    for (int node = 0; node < instance_->node_count(); ++node) {
      LpRow continued{{{node}}};
      for (const auto [neighbour, edge] : instance_->topology.incident(node)) {
        const Literal out = arc_from(node, edge);
        const Literal in = arc_from(neighbour, edge);
        continued.add(out, -1);
        if (out.value(x) + in.value(x) > x[node] + lp_tolerance) {
          rows.push_back({{{out.column}, {in.column}, {node, -1}}});
        }
      }
      if (!instance_->is_terminal(node)) {
        keep_if_violated(std::move(continued), x, rows);
      }
    }
  }

  /// The used arcs reversed, so that flow runs from a terminal to the root.
  [[nodiscard]] FlowNetwork backward_network(std::span<const double> x) const {
    std::vector<Edge> arcs;
    std::vector<double> capacities;
    for (int node = 0; node < instance_->node_count(); ++node) {
      for (const auto [neighbour, edge] : instance_->topology.incident(node)) {
        const double capacity = arc_from(neighbour, edge).value(x);
        if (capacity > FlowNetwork::negligible) {
          arcs.push_back({node, neighbour});
          capacities.push_back(capacity);
        }
      }
    }
    return {Topology(instance_->node_count(), std::move(arcs)), capacities};
  }

  /// If the terminal is chosen, an arc enters its side of the cut.
  [[nodiscard]] LpRow cut_row(int terminal, const FlowNetwork& network) const {
    LpRow row{{{terminal}}};
    for (int node = 0; node < instance_->node_count(); ++node) {
      if (!network.on_source_side(node)) {
        continue;
      }
      for (const auto [neighbour, edge] : instance_->topology.incident(node)) {
        if (!network.on_source_side(neighbour)) {
          row.add(arc_from(neighbour, edge), -1);
        }
      }
    }
    return row;
  }

  const Instance* instance_;
};

}  // namespace hades::detail::mwcs
