// A model's edges as solvers see them: all edges between two nodes summed into one link, so that
// none is counted twice, and those of weight 0 left out.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>

namespace hades::detail {

/// Summing dense tables takes longer than a search that only looks labels up in them.
enum class ParallelEdges { merge, keep };

template <std::floating_point Scalar>
class MergedEdges {
 public:
  struct Link {
    int low = 0;
    int high = 0;
    int table = 0;  ///< Twice the table's number, plus 1 if its rows are the labels of `high`.
    Scalar weight = 0;
  };

  /// Validates `model`, which must then stay alive and unchanged while this is in use.
  void build(const PairwiseModel<Scalar>& model, ParallelEdges parallel = ParallelEdges::merge) {
    model.validate();
    model_ = &model;
    const Topology& topology = model.topology();
    first_sum_ = model_->tables().size();
    sums_.clear();
    links_.clear();
    links_.reserve(topology.edge_count());
    latest_link_.assign(topology.node_count(), -1);
    for (int node = 0; node < topology.node_count(); ++node) {
      const int first_link = static_cast<int>(links_.size());
      for (const auto [neighbour, edge] : topology.incident(node)) {
        const auto [table, weight] = model.term(edge);
        if (neighbour < node || weight == 0) {
          continue;
        }
        const int oriented = 2 * table + (topology.edge(edge).from == node ? 0 : 1);
        if (parallel == ParallelEdges::merge && latest_link_[neighbour] >= first_link) {
          merge(links_[latest_link_[neighbour]], oriented, weight);
        } else {
          latest_link_[neighbour] = static_cast<int>(links_.size());
          links_.push_back({node, neighbour, oriented, weight});
        }
      }
    }
  }

  [[nodiscard]] const PairwiseModel<Scalar>& model() const { return *model_; }

  /// In the order of their lower ends.
  [[nodiscard]] std::span<const Link> all() const { return links_; }

  /// A link's table, or with `link.table ^ 1` its transpose.
  [[nodiscard]] TableView<Scalar> view(int oriented) const {
    const int table = oriented >> 1;
    const bool transposed = (oriented & 1) != 0;
    return table < first_sum_ ? model_->tables().view(table, transposed)
                              : sums_.view(table - first_sum_, transposed);
  }

 private:
  void merge(Link& link, int oriented, Scalar weight) {
    const bool same_table = link.table >> 1 == oriented >> 1;
    if (same_table && (link.table == oriented || !view(oriented).is_dense())) {
      link.weight += weight;
      return;
    }
    if (link.table >> 1 < first_sum_) {
      const int sum =
          sums_.add_zeros(model_->label_count(link.low), model_->label_count(link.high));
      sums_.accumulate(sum, link.weight, view(link.table), view(link.table ^ 1));
      link.table = 2 * (first_sum_ + sum);
      link.weight = 1;
    }
    sums_.accumulate((link.table >> 1) - first_sum_, weight, view(oriented), view(oriented ^ 1));
  }

  const PairwiseModel<Scalar>* model_ = nullptr;
  PairTables<Scalar> sums_;  ///< Of parallel edges, numbered after the model's own tables.
  int first_sum_ = 0;
  std::vector<Link> links_;
  std::vector<int> latest_link_;  ///< Of each node as the higher end.
};

}  // namespace hades::detail
