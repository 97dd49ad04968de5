// From a graph CRF's weights and one level of a graph to the energy that inference minimises.
// This is where scores are negated.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/model/detail/graph/scorer.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class GraphEnergy {
 public:
  explicit GraphEnergy(const GraphLayout& layout) : layout_(&layout), energies_(layout, -1) {}

  /// Does the work that all levels of a graph share.
  void bind(Weights w, const std::vector<float>& shared_features) {
    energies_.bind(w);
    energies_.bind_shared(shared_features);
    bind_tables();
  }

  /// The energy of a level of the bound graph, which must outlive it. Nodes that are not `active`
  /// (ascending indices) have zero energy, and so have their edges.
  PairwiseModel<Scalar>& build(const FeatureGraph& graph, const Interior& interior,
                               std::span<const int> active) {
    model_.reset(graph.topology, layout_->labels());
    auto unaries = model_.unaries();
    energies_.score_nodes(
        graph, active, [&](int node) { return interior.size(node); },
        [&](int node, int label, Scalar energy) { unaries(node, label) = energy; });
    is_active_.assign(graph.topology.node_count(), 0);
    for (const int node : active) {
      is_active_[node] = 1;
    }
    if (layout_->table_count() > 0) {
      add_static_transitions(interior);
    }
    set_edge_terms(graph);
    return model_;
  }

 private:
  void bind_tables() {
    const int labels = layout_->labels();
    diagonals_.resize(layout_->table_count(), labels);
    model_.tables().clear();
    for (int index = 0; index < layout_->table_count(); ++index) {
      const Scalar* table =
          energies_.table(index / layout_->edge_width(), index % layout_->edge_width());
      for (int label = 0; label < labels; ++label) {
        diagonals_(index, label) = table[label * labels + label];
      }
      if (energies_.shares_tables()) {
        add_table(table);
      }
    }
    if (layout_->table_count() == 0) {
      model_.tables().add_potts();
    }
  }

  int add_table(const Scalar* energies) {
    const int labels = layout_->labels();
    return model_.tables().add(
        Eigen::Map<const typename Matrix<Scalar>::Dense>(energies, labels, labels));
  }

  void add_static_transitions(const Interior& interior) {
    const int width = layout_->edge_width();
    for (int index = 0; index < std::ssize(interior.static_transitions); ++index) {
      const auto [node, type] = interior.static_transitions[index];
      for (int feature = 0; feature < width; ++feature) {
        model_.unary(node) +=
            interior.static_features(index, feature) * diagonals_.row(type * width + feature);
      }
    }
  }

  void set_edge_terms(const FeatureGraph& graph) {
    if (!energies_.shares_tables()) {
      model_.tables().clear();
      model_.tables().add_potts();
    }
    for (int edge = 0; edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      if (layout_->table_count() == 0 || is_active_[from] == 0 || is_active_[to] == 0) {
        model_.term(edge).weight = 0;
      } else if (energies_.shares_tables()) {
        model_.term(edge) = {graph.edge_type(edge), graph.edge_row(edge)[0]};
      } else {
        model_.term(edge).table =
            add_table(energies_.edge_table(graph.edge_type(edge), graph.edge_row(edge)));
      }
    }
  }

  const GraphLayout* layout_;
  GraphScorer<Scalar> energies_;
  Matrix<Scalar> diagonals_;  ///< One row per table.
  std::vector<std::uint8_t> is_active_;
  PairwiseModel<Scalar> model_;
};

}  // namespace hades::detail
