// From a graph CRF's weights and one level of a graph to the energy that inference minimises.
// This is where scores are negated.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/graph/detail/partition.hpp>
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
    set_unaries(graph, interior, active, [](int node) { return node; });
    is_active_.assign(graph.topology.node_count(), 0);
    for (const int node : active) {
      is_active_[node] = 1;
    }
    forget_edge_tables();
    for (int edge = 0; edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      const bool counts =
          layout_->table_count() > 0 && is_active_[from] != 0 && is_active_[to] != 0;
      model_.term(edge) = counts ? edge_term(graph, edge) : EdgeTerm<Scalar>{.weight = 0};
    }
    return model_;
  }

  /// The energy of the labellings that are constant on the cells of a partition of the bound graph.
  PairwiseModel<Scalar>& build(const Partition& cells) {
    const TrainingGraph& x = cells.input();
    links_.clear();
    link_terms_.clear();
    forget_edge_tables();
    if (layout_->table_count() > 0) {
      cells.for_each_link([&](int level, int edge, int from, int to) {
        links_.push_back({from, to});
        link_terms_.push_back(edge_term(x.level(level).graph, edge));
      });
    }
    cell_topology_ = Topology(cells.cell_count(), links_);
    model_.reset(cell_topology_, layout_->labels());
    for (int link = 0; link < model_.edge_count(); ++link) {
      model_.term(link) = link_terms_[link];
    }
    for (int level = 0; level < cells.level_count(); ++level) {
      const auto& [graph, interior] = x.level(level);
      set_unaries(graph, interior, cells.nodes(level),
                  [&](int node) { return cells.cell_of(level, node); });
    }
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

  /// Each of `nodes` becomes the model's node `place_of(node)`.
  void set_unaries(const FeatureGraph& graph, const Interior& interior, std::span<const int> nodes,
                   std::invocable<int> auto&& place_of) {
    auto unaries = model_.unaries();
    energies_.score_nodes(
        graph, nodes, [&](int node) { return interior.size(node); },
        [&](int node, int label, Scalar energy) { unaries(place_of(node), label) = energy; });
    if (layout_->table_count() > 0) {
      for (const int node : nodes) {
        add_static_transitions(interior, node, model_.unary(place_of(node)));
      }
    }
  }

  void add_static_transitions(const Interior& interior, int node, VectorView<Scalar> unary) const {
    const int width = layout_->edge_width();
    interior.for_each_static_transition(node, [&](int type, ConstVectorView<float> features) {
      for (int feature = 0; feature < width; ++feature) {
        unary += features[feature] * diagonals_.row(type * width + feature);
      }
    });
  }

  /// With edge features each edge has a table of its own. Table 0 serves those of weight 0.
  void forget_edge_tables() {
    if (!energies_.shares_tables()) {
      model_.tables().clear();
      model_.tables().add_potts();
    }
  }

  EdgeTerm<Scalar> edge_term(const FeatureGraph& graph, int edge) {
    if (energies_.shares_tables()) {
      return {graph.edge_type(edge), graph.edge_row(edge)[0]};
    }
    return {add_table(energies_.edge_table(graph.edge_type(edge), graph.edge_row(edge)))};
  }

  const GraphLayout* layout_;
  GraphScorer<Scalar> energies_;
  Matrix<Scalar> diagonals_;  ///< One row per table.
  std::vector<std::uint8_t> is_active_;
  std::vector<Edge> links_;  ///< Between the cells of a partition.
  std::vector<EdgeTerm<Scalar>> link_terms_;
  Topology cell_topology_;
  PairwiseModel<Scalar> model_;
};

}  // namespace hades::detail
