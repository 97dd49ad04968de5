// Global potentials that ask for the nodes of a label to form one piece, or to enclose no hole.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/graph/pieces.hpp>

namespace hades {

/// Asks that the nodes with `label` be connected in the model's graph, or that there be none.
struct Connectivity {
  int label = 1;

  /// What a labelling pays for breaking it. The default makes it a hard constraint. In the LP the
  /// price is this times the largest violation of a separator inequality.
  double penalty = forbidden<double>;

  /// If given, it asks instead that each node *without* the label be connected, through such nodes,
  /// to one of these.
  std::optional<std::vector<int>> border{};

  [[nodiscard]] bool is_hard() const { return penalty == forbidden<double>; }
};

/// Asks that the nodes with `label` enclose no others: the background reaches the `border`.
[[nodiscard]] inline Connectivity hole_free(int label, std::vector<int> border,
                                            double penalty = forbidden<double>) {
  return {label, penalty, std::move(border)};
}

namespace detail {

/// The potentials that a solver adds to every model: those of its `potentials()`, if it has that.
template <class Solver>
[[nodiscard]] std::span<const Connectivity> potentials_of(const Solver& solver) {
  if constexpr (requires { solver.potentials(); }) {
    return solver.potentials();
  } else {
    return {};
  }
}

}  // namespace detail

/// The nodes on the rim of `grid_topology(rows, columns)`.
[[nodiscard]] inline std::vector<int> grid_border(int rows, int columns) {
  std::vector<int> border;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (row == 0 || column == 0 || row == rows - 1 || column == columns - 1) {
        border.push_back(row * columns + column);
      }
    }
  }
  return border;
}

namespace detail {

/// The nodes that a potential wants connected, on the graph that connects them. For a hole-free
/// label that graph has one more node, the outside: it touches the border and is always a member.
class ConnectedRegion {
 public:
  /// `topology` must outlive the region.
  ConnectedRegion(const Connectivity& potential, const Topology& topology)
      : label_(potential.label), penalty_(potential.penalty), model_topology_(&topology) {
    require<OptionError>(penalty_ >= 0, "the connectivity penalty is ", penalty_,
                         ", expected at least 0");
    if (potential.border) {
      const int outside = topology.node_count();
      std::vector<Edge> edges(topology.edges().begin(), topology.edges().end());
      for (const int node : *potential.border) {
        require(node >= 0 && node < outside, "the border holds node ", node, ", but the graph has ",
                outside, " nodes");
        edges.push_back({node, outside});
      }
      with_outside_.emplace(outside + 1, std::move(edges));
    }
  }

  [[nodiscard]] const Topology& topology() const {
    return with_outside_ ? *with_outside_ : *model_topology_;
  }
  [[nodiscard]] int outside() const {
    return with_outside_ ? model_topology_->node_count() : no_node;
  }
  [[nodiscard]] int label() const { return label_; }
  [[nodiscard]] double penalty() const { return penalty_; }
  [[nodiscard]] bool is_hard() const { return penalty_ == forbidden<double>; }
  [[nodiscard]] bool is_background() const { return with_outside_.has_value(); }

  /// Whether a node with this label is a member.
  [[nodiscard]] bool takes(int label) const { return (label == label_) != is_background(); }

  [[nodiscard]] bool holds(int node, std::span<const int> labels) const {
    return node == outside() || takes(labels[node]);
  }

  [[nodiscard]] Pieces pieces(std::span<const int> labels) const {
    return find_pieces(topology(), [&](int node) { return holds(node, labels); });
  }

  [[nodiscard]] bool is_connected(std::span<const int> labels) const {
    return pieces(labels).count <= 1;
  }

 private:
  int label_;
  double penalty_;
  const Topology* model_topology_;
  std::optional<Topology> with_outside_;
};

/// The regions of `potentials`, each of whose labels every node must have.
template <class Scalar>
[[nodiscard]] std::vector<ConnectedRegion> make_regions(const PairwiseModel<Scalar>& model,
                                                        std::span<const Connectivity> potentials) {
  std::vector<ConnectedRegion> regions;
  for (const Connectivity& potential : potentials) {
    for (int node = 0; node < model.node_count(); ++node) {
      require(potential.label >= 0 && potential.label < model.label_count(node), "label ",
              potential.label, " is to be connected, but node ", node, " has the labels 0 to ",
              model.label_count(node) - 1);
    }
    regions.emplace_back(potential, model.topology());
  }
  return regions;
}

/// The sum of the penalties of the regions that `labels` leave in pieces.
[[nodiscard]] inline double connectivity_energy(std::span<const ConnectedRegion> regions,
                                                std::span<const int> labels) {
  double energy = 0;
  for (const ConnectedRegion& region : regions) {
    energy += region.is_connected(labels) ? 0 : region.penalty();
  }
  return energy;
}

}  // namespace detail

}  // namespace hades
