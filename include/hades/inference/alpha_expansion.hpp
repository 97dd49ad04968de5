// Alpha-expansion: again and again, any set of nodes may switch to one label, and a cut picks the
// best set. A move that is not submodular is fused by QPBO, so any table will do. Needs Boost.Graph
// (the target hades::boost_graph).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/cut/fusion.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/merged_edges.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades {

template <std::floating_point Value = float>
class AlphaExpansion {
 public:
  using Scalar = Value;

  AlphaExpansion() = default;
  explicit AlphaExpansion(DescentOptions options)
      : options_(options), icm_({.time_limit = options.time_limit}) {}

  static constexpr bool proves_bounds() { return false; }

  /// Starts from the labelling of ICM, in case QPBO can decide no move.
  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(options_.time_limit);
    return expand(model, icm_.solve(model).labels, deadline);
  }

  /// Starts from `labels`, and ends when no label's move gains anything.
  const MapResult& improve(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    return expand(model, labels, detail::Deadline(options_.time_limit));
  }

  /// One move in which each node keeps its label in `labels` or takes the one in `proposal`. The
  /// result is never worse than `labels`.
  const MapResult& fuse(const PairwiseModel<Scalar>& model, std::span<const int> labels,
                        std::span<const int> proposal) {
    model.validate_labels(proposal);
    proposal_.assign(proposal.begin(), proposal.end());
    start(model, labels);
    fuse_proposal();
    accept_proposal();
    return result_;
  }

 private:
  /// What a forbidden state costs while the labelling still uses some.
  static constexpr double violation_penalty = 1e9;

  void start(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    links_.build(model);
    model.validate_labels(labels);
    result_ = {.labels = {labels.begin(), labels.end()}, .energy = model.energy(labels)};
    proposal_.resize(labels.size());
  }

  /// One more than the highest label that both ends of some edge have.
  [[nodiscard]] static int shared_label_count(const PairwiseModel<Scalar>& model) {
    int count = 0;
    for (const auto [from, to] : model.topology().edges()) {
      count = std::max(count, std::min(model.label_count(from), model.label_count(to)));
    }
    return count;
  }

  /// The nodes that have a label beyond the shared ones do not touch, so one run of ICM makes the
  /// moves of all such labels. The node of a large factor has thousands.
  const MapResult& expand(const PairwiseModel<Scalar>& model, std::span<const int> labels,
                          const detail::Deadline& deadline) {
    start(model, labels);
    const int shared = shared_label_count(model);
    const int moves = std::min(shared + 1, model.max_label_count());
    const std::int64_t max_moves = std::int64_t{options_.max_rounds} * moves;
    for (int idle = 0; idle < moves && result_.iterations < max_moves && !deadline.passed();) {
      if (const int alpha = result_.iterations % moves; alpha < shared) {
        for (int node = 0; node < model.node_count(); ++node) {
          proposal_[node] = alpha < model.label_count(node) ? alpha : result_.labels[node];
        }
        fuse_proposal();
      } else {
        proposal_ = icm_.improve(model, result_.labels).labels;
      }
      idle = accept_proposal() ? 1 : idle + 1;
    }
    return result_;
  }

  /// Leaves the proposed label only to the nodes that take it in the best mixture.
  void fuse_proposal() {
    const bool feasible = result_.energy < forbidden<double>;
    fusion_.prepare(links_, result_.labels, proposal_,
                    feasible ? forbidden<double> : violation_penalty);
    fusion_.solve();
    for (int node = 0; node < std::ssize(proposal_); ++node) {
      if (fusion_.choice(node) != 1) {
        proposal_[node] = result_.labels[node];
      }
    }
  }

  /// Returns whether the labelling changed. A move is judged by its true energy, so rounding in
  /// the cut can neither raise the energy nor cause a cycle.
  bool accept_proposal() {
    ++result_.iterations;
    if (proposal_ == result_.labels) {
      return false;
    }
    const double energy = links_.model().energy(proposal_);
    if (result_.energy < forbidden<double> && energy >= result_.energy) {
      return false;
    }
    result_.labels = proposal_;
    result_.energy = energy;
    return true;
  }

  DescentOptions options_;
  detail::MergedEdges<Scalar> links_;
  detail::Fusion<Scalar> fusion_;
  Icm<Scalar> icm_;
  std::vector<int> proposal_;
  MapResult result_;
};

}  // namespace hades
