// From a graph CRF's weights and one level of a graph to the energy that inference minimises.
// This is where scores are negated.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/model/detail/graph/layout.hpp>
#include <hades/model/detail/graph/row_products.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class GraphEnergy {
 public:
  explicit GraphEnergy(const GraphLayout& layout) : layout_(&layout) {}

  /// Does the work that all levels of a graph share.
  void bind(Weights w, const std::vector<float>& shared_features) {
    const GraphCrfOptions& options = layout_->options();
    const int labels = options.labels;
    const Eigen::Map<const Matrix<double>::Dense> rows(w.data(), labels, layout_->row_width());
    node_weights_.resize(labels, options.node_features);
    shared_features_.assign(shared_features.begin(), shared_features.end());
    shared_energy_.resize(labels);
    for (int label = 0; label < labels; ++label) {
      node_weights_.row(label) =
          -rows.row(label).head(options.node_features).template cast<float>();
      shared_energy_[label] =
          -rows.row(label).tail(options.shared_features).dot(view(shared_features_));
    }
    bind_tables(w);
  }

  /// The energy of a level of the bound graph, which must outlive it. Nodes that are not `active`
  /// (ascending indices) have zero energy, and so have their edges.
  PairwiseModel<Scalar>& build(const FeatureGraph& graph, const Interior& interior,
                               std::span<const int> active) {
    model_.reset(graph.topology, layout_->labels());
    auto unaries = model_.unaries();
    for_each_row_product(
        graph.node_features, active, node_weights_, [&](int node, int label, float energy) {
          unaries(node, label) = energy + interior.size(node) * shared_energy_[label];
        });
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
  void bind_tables(Weights w) {
    const int labels = layout_->labels();
    tables_.resize(layout_->table_count(), labels * labels);
    diagonals_.resize(layout_->table_count(), labels);
    for (int table = 0; table < tables_.rows(); ++table) {
      Eigen::Map<typename Matrix<Scalar>::Dense> energies(tables_.row(table).data(), labels,
                                                          labels);
      const int type = table / layout_->edge_width();
      const double* scores =
          w.data() + layout_->pair_index(type, table % layout_->edge_width(), 0, 0);
      tables_.row(table) = (-layout_->options().pairwise_scale * Weights(scores, labels * labels))
                               .template cast<Scalar>();
      for (int from = 1; layout_->is_symmetric(type) && from < labels; ++from) {
        energies.row(from).head(from) = energies.col(from).head(from);
      }
      diagonals_.row(table) = energies.diagonal();
    }
    model_.tables().clear();
    if (shares_tables()) {
      for (int table = 0; table < tables_.rows(); ++table) {
        add_table(tables_.row(table).data());
      }
    }
    if (tables_.rows() == 0) {
      model_.tables().add_potts();
    }
  }

  /// Without edge features, an edge is its type's table times its multiplicity.
  [[nodiscard]] bool shares_tables() const { return layout_->options().edge_features == 0; }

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
    if (!shares_tables()) {
      model_.tables().clear();
      model_.tables().add_potts();
    }
    for (int edge = 0; edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      if (layout_->table_count() == 0 || is_active_[from] == 0 || is_active_[to] == 0) {
        model_.term(edge).weight = 0;
      } else if (shares_tables()) {
        model_.term(edge) = {graph.edge_type(edge), graph.edge_row(edge)[0]};
      } else {
        model_.term(edge).table = add_edge_table(graph.edge_type(edge), graph.edge_row(edge));
      }
    }
  }

  int add_edge_table(int type, ConstVectorView<float> features) {
    edge_table_.assign(tables_.columns(), 0);
    for (int feature = 0; feature < features.size(); ++feature) {
      if (features[feature] != 0) {
        view(edge_table_) +=
            features[feature] * tables_.row(type * layout_->edge_width() + feature);
      }
    }
    return add_table(edge_table_.data());
  }

  const GraphLayout* layout_;
  Matrix<float> node_weights_;
  std::vector<double> shared_features_;
  std::vector<Scalar> shared_energy_;
  Matrix<Scalar> tables_;  ///< One row per table.
  Matrix<Scalar> diagonals_;
  std::vector<Scalar> edge_table_;
  std::vector<std::uint8_t> is_active_;
  PairwiseModel<Scalar> model_;
};

}  // namespace hades::detail
