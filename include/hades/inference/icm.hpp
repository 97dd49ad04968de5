// Iterated conditional modes: each node in turn takes its best label given its neighbours'. It is
// the fastest and weakest method, and serves to polish the labellings of others.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades {

/// The limits of a search that moves from labelling to better labelling.
struct DescentOptions {
  int max_rounds = 100;  ///< A round tries every node (ICM) or every label (expansion) once.
  double time_limit = no_time_limit;  ///< In seconds.
};

template <std::floating_point Value = float>
class Icm {
 public:
  using Scalar = Value;

  Icm() = default;
  explicit Icm(DescentOptions options) : options_(options) {}

  static constexpr bool proves_bounds() { return false; }

  /// Starts from each node's best unary label.
  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    graph_.build(model, detail::ParallelEdges::keep);
    labels_.resize(model.node_count());
    detail::with_rows(model, scratch_, [&](const auto& rows) {
      for (int node = 0; node < model.node_count(); ++node) {
        labels_[node] = rows.best_label(rows.unary(node));
      }
    });
    return descend();
  }

  /// Starts from `labels`.
  const MapResult& improve(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    graph_.build(model, detail::ParallelEdges::keep);
    model.validate_labels(labels);
    labels_.assign(labels.begin(), labels.end());
    return descend();
  }

 private:
  const MapResult& descend() {
    const PairwiseModel<Scalar>& model = graph_.model();
    const detail::Deadline deadline(options_.time_limit);
    result_.clear();
    stale_.assign(model.node_count(), 1);
    for (bool changed = true; changed && result_.iterations < options_.max_rounds;) {
      detail::with_rows(model, scratch_, [&](const auto& rows) { changed = sweep(rows); });
      ++result_.iterations;
      changed = changed && !deadline.passed();
    }
    result_.offer(labels_, model.energy(labels_));
    return result_;
  }

  /// Visits the nodes whose neighbours changed since their last visit.
  bool sweep(const auto& rows) {
    bool changed = false;
    for (int node = 0; node < std::ssize(labels_); ++node) {
      if (stale_[node] == 0) {
        continue;
      }
      stale_[node] = 0;
      auto costs = rows.temporary(detail::Temporary::belief, rows.width(node));
      costs = rows.unary(node);
      for (const auto& arc : graph_.arcs(node)) {
        rows.add_table_row(costs, arc.weight, graph_.inward(arc), labels_[arc.neighbour]);
      }
      if (const int best = rows.best_label(costs); costs[best] < costs[labels_[node]]) {
        labels_[node] = best;
        changed = true;
        for (const auto& arc : graph_.arcs(node)) {
          stale_[arc.neighbour] = 1;
        }
      }
    }
    return changed;
  }

  DescentOptions options_;
  detail::SweepGraph<Scalar> graph_;
  detail::AlignedVector<Scalar> scratch_;
  std::vector<int> labels_;
  std::vector<char> stale_;
  MapResult result_;
};

}  // namespace hades
