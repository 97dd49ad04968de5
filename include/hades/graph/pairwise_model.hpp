// An energy over the labellings of a graph, which is all that inference sees:
//
//   E(y) = sum over nodes of unary(node)[y_node] + sum over edges of weight * table(y_from, y_to).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/graph/topology.hpp>

namespace hades {

/// The most labels that one node may have.
inline constexpr int max_labels = 1 << 24;

/// What an edge costs: `weight` times an entry of a table, indexed [label of from][label of to].
template <std::floating_point Scalar>
struct EdgeTerm {
  int table = 0;
  Scalar weight = 1;  ///< Finite and not negative; positive if the table forbids an entry.
};

/// It refers to its topology, which must outlive its use. Refilling a model allocates nothing once
/// it has held one as large.
template <std::floating_point Scalar>
class PairwiseModel {
 public:
  using UnaryRows = Eigen::Map<typename Matrix<Scalar>::Dense, 0, Eigen::OuterStride<>>;

  PairwiseModel() = default;
  PairwiseModel(const Topology& topology, int labels) { reset(topology, labels); }
  PairwiseModel(const Topology& topology, std::span<const int> label_counts) {
    reset(topology, label_counts);
  }
  PairwiseModel(const Topology&&, auto) = delete;

  /// Starts again with zero unaries, and table 0 at weight 1 on every edge. The tables stay.
  void reset(const Topology& topology, int labels) {
    label_counts_.assign(topology.node_count(), labels);
    lay_out(topology);
  }

  /// The same with a label count for each node.
  void reset(const Topology& topology, std::span<const int> label_counts) {
    require(std::ssize(label_counts) == topology.node_count(), "there are ", label_counts.size(),
            " label counts for ", topology.node_count(), " nodes");
    label_counts_.assign(label_counts.begin(), label_counts.end());
    lay_out(topology);
  }

  void reset(const Topology&&, auto) = delete;

  [[nodiscard]] const Topology& topology() const { return *topology_; }
  [[nodiscard]] int node_count() const { return static_cast<int>(label_counts_.size()); }
  [[nodiscard]] int edge_count() const { return static_cast<int>(terms_.size()); }
  [[nodiscard]] int label_count(int node) const { return label_counts_[node]; }
  [[nodiscard]] int max_label_count() const { return max_label_count_; }

  /// A node's energy for each of its labels, which may be `forbidden`.
  VectorView<Scalar> unary(int node) { return {&unaries_[starts_[node]], label_count(node)}; }
  [[nodiscard]] ConstVectorView<Scalar> unary(int node) const {
    return {padded_unary(node), label_count(node)};
  }

  /// All unaries as a nodes x labels matrix, where every node has the same label count.
  UnaryRows unaries() {
    require(uniform_, "the unaries form no matrix, because label counts differ by node");
    return {unaries_.data(), node_count(), max_label_count_,
            Eigen::OuterStride<>(detail::padded_width(max_label_count_))};
  }

  PairTables<Scalar>& tables() { return tables_; }
  [[nodiscard]] const PairTables<Scalar>& tables() const { return tables_; }

  EdgeTerm<Scalar>& term(int edge) { return terms_[edge]; }
  [[nodiscard]] const EdgeTerm<Scalar>& term(int edge) const { return terms_[edge]; }

  [[nodiscard]] double edge_energy(int edge, int from_label, int to_label) const {
    const auto [table, weight] = terms_[edge];
    return static_cast<double>(weight) * tables_.view(table)(from_label, to_label);
  }

  /// The energy of the edge `step` when `node` has `label` and its neighbour has `other_label`.
  [[nodiscard]] double energy_along(int node, Incidence step, int label, int other_label) const {
    return topology_->edge(step.edge).from == node ? edge_energy(step.edge, label, other_label)
                                                   : edge_energy(step.edge, other_label, label);
  }

  /// E(labels), on a model that passes `validate`.
  [[nodiscard]] double energy(std::span<const int> labels) const {
    validate_labels(labels);
    double sum = 0;
    for (int node = 0; node < node_count(); ++node) {
      sum += padded_unary(node)[labels[node]];
    }
    for (int edge = 0; edge < edge_count(); ++edge) {
      const auto [from, to] = topology_->edge(edge);
      sum += edge_energy(edge, labels[from], labels[to]);
    }
    return sum;
  }

  /// Throws on a NaN, a missing table, one of the wrong size or a bad weight. Solvers call it.
  void validate() const {
    validate_unaries();
    for (int edge = 0; edge < edge_count(); ++edge) {
      validate_term(edge);
    }
  }

  /// Throws unless `labels` holds one label within range for each node.
  void validate_labels(std::span<const int> labels) const {
    require(std::ssize(labels) == node_count(), "there are ", labels.size(), " labels for ",
            node_count(), " nodes");
    for (int node = 0; node < node_count(); ++node) {
      require(labels[node] >= 0 && labels[node] < label_count(node), "node ", node, " has label ",
              labels[node], ", expected 0 to ", label_count(node) - 1);
    }
  }

  /// A unary row of `padded_width(label_count(node))` values. The padding is forbidden.
  [[nodiscard]] const Scalar* padded_unary(int node) const { return &unaries_[starts_[node]]; }

  /// Where a node's padded row starts among all rows; `row_start(node_count())` is their size.
  [[nodiscard]] std::size_t row_start(int node) const { return starts_[node]; }

  /// The padded width that all nodes share, or 0 if they differ.
  [[nodiscard]] int common_width() const { return common_width_; }

 private:
  void lay_out(const Topology& topology) {
    topology_ = &topology;
    terms_.assign(topology.edge_count(), {});
    starts_.resize(node_count() + 1);
    int fewest = node_count() == 0 ? 1 : max_labels;
    max_label_count_ = 1;
    for (int node = 0; node < node_count(); ++node) {
      const int labels = label_count(node);
      require(labels >= 1 && labels <= max_labels, "node ", node, " has ", labels,
              " labels, expected 1 to ", max_labels);
      fewest = std::min(fewest, labels);
      max_label_count_ = std::max(max_label_count_, labels);
      starts_[node + 1] = starts_[node] + detail::padded_width(labels);
    }
    uniform_ = fewest == max_label_count_;
    common_width_ = detail::padded_width(fewest) == detail::padded_width(max_label_count_)
                        ? detail::padded_width(fewest)
                        : 0;
    unaries_.assign(starts_.back(), forbidden<Scalar>);
    for (int node = 0; node < node_count(); ++node) {
      std::fill_n(&unaries_[starts_[node]], label_count(node), Scalar{0});
    }
  }

  void validate_unaries() const {
    if (const auto fault = detail::find_invalid_energy<Scalar>(unaries_); fault < unaries_.size()) {
      const auto node = std::ranges::upper_bound(starts_, fault) - starts_.begin() - 1;
      fail("label ", fault - starts_[node], " of node ", node, " has energy ", unaries_[fault],
           ", expected at least ", detail::lowest_energy<Scalar>);
    }
  }

  void validate_term(int edge) const {
    const auto [table, weight] = terms_[edge];
    require(table >= 0 && table < tables_.size(), "edge ", edge, " uses table ", table,
            ", but the model has ", tables_.size(), " tables");
    require(weight >= 0 && weight < forbidden<Scalar>, "edge ", edge, " has weight ", weight,
            ", expected a finite number of at least 0");
    require(weight > 0 || !tables_.forbids(table), "edge ", edge,
            " has weight 0 on a table with a forbidden entry");
    const auto [from, to] = topology_->edge(edge);
    const int rows = tables_.rows(table);
    const int columns = tables_.columns(table);
    require(rows == 0 || (rows == label_count(from) && columns == label_count(to)), "edge ", edge,
            " needs a table of ", label_count(from), " x ", label_count(to), " entries, but table ",
            table, " has ", rows, " x ", columns);
  }

  inline static const Topology no_topology;

  const Topology* topology_ = &no_topology;
  std::vector<int> label_counts_;
  std::vector<std::size_t> starts_{0};
  detail::AlignedVector<Scalar> unaries_;
  std::vector<EdgeTerm<Scalar>> terms_;
  PairTables<Scalar> tables_;
  int max_label_count_ = 1;
  int common_width_ = detail::padded_width(1);
  bool uniform_ = true;
};

}  // namespace hades
