// The counted work of a visit to a graph, from binding it to its feature difference. The unit is a
// multiply-add of the unary scores, about 1/40 ns. The constants are fitted to measured times,
// with which `./dev bench large-graphs` compares the counts.
#pragma once

#include <algorithm>

#include <hades/graph/training_graph.hpp>
#include <hades/model/detail/graph/layout.hpp>

namespace hades::detail {

/// The message passing of a visit.
struct Passing {
  int labels = 0;
  int sweeps = 0;
};

[[nodiscard]] inline double visit_cost(const GraphLayout& layout, const TrainingGraph& x, int level,
                                       Passing passing) {
  constexpr double per_weight = 40;   // Binding converts it to single precision.
  constexpr double per_atom = 80;     // Its label is written, and read for the loss.
  constexpr double per_node = 2000;   // Its loss and its inner edges are added, and it is labelled.
  constexpr double per_feature = 32;  // It is fetched from memory for the scores and for the step.
  constexpr double per_edge = 1500;   // It is linked or merged, and counted in the step.
  constexpr double per_message = 200;  // It is normalised, and its edge is scored after the sweep.
  constexpr double per_table_entry = 2;  // A message adds it and compares it.
  constexpr double per_own_entry = 150;  // An edge with features sums its table, and transposes it.

  const Topology& topology = x.level(level).graph.topology;
  const double nodes = static_cast<double>(x.labelled_nodes(level).size());
  const double labelled_share = nodes / std::max(1, topology.node_count());
  const double edges = layout.table_count() > 0 ? labelled_share * topology.edge_count() : 0;
  const double message = per_message + per_table_entry * passing.labels * passing.labels;
  const double own_table =
      layout.options().edge_features > 0 ? per_own_entry * layout.labels() * layout.labels() : 0;
  return per_weight * layout.dimension() + per_atom * x.hierarchy().atom_count() +
         nodes * (per_node + layout.options().node_features * (per_feature + layout.labels())) +
         edges * (per_edge + own_table + 2 * passing.sweeps * message);
}

}  // namespace hades::detail
