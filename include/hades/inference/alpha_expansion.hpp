// Alpha-expansion: again and again, any set of nodes may switch to one label, and a cut picks the
// best set. A move that is not submodular is fused by QPBO, so any table will do. Needs Boost.Graph
// (the target hades::boost_graph).
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/fusion.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/links.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades {

template <std::floating_point Value = float>
class AlphaExpansion {
 public:
  using Scalar = Value;

  AlphaExpansion() = default;
  explicit AlphaExpansion(DescentOptions options) : options_(options) {}

  static constexpr bool proves_bounds() { return false; }

  /// Starts from the labelling of ICM, in case QPBO can decide no move.
  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    return improve(model, icm_.solve(model).labels);
  }

  /// Starts from `labels`, and ends when no label's move gains anything.
  const MapResult& improve(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    const Deadline deadline(options_.time_limit);
    start(model, labels);
    const int count = model.max_label_count();
    const std::int64_t max_moves = std::int64_t{options_.max_rounds} * count;
    for (int idle = 0; idle < count && result_.iterations < max_moves && !deadline.passed();) {
      const int alpha = result_.iterations % count;
      for (int node = 0; node < model.node_count(); ++node) {
        proposal_[node] = alpha < model.label_count(node) ? alpha : result_.labels[node];
      }
      idle = fuse_proposal() ? 1 : idle + 1;
    }
    return result_;
  }

  /// One move in which each node keeps its label in `labels` or takes the one in `proposal`. The
  /// result is never worse than `labels`.
  const MapResult& fuse(const PairwiseModel<Scalar>& model, std::span<const int> labels,
                        std::span<const int> proposal) {
    model.validate_labels(proposal);
    proposal_.assign(proposal.begin(), proposal.end());
    start(model, labels);
    fuse_proposal();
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

  /// Returns whether the labelling changed. A move is judged by its true energy, so rounding in
  /// the cut can neither raise the energy nor cause a cycle.
  bool fuse_proposal() {
    const bool feasible = result_.energy < forbidden<double>;
    fusion_.prepare(links_, result_.labels, proposal_,
                    feasible ? forbidden<double> : violation_penalty);
    fusion_.solve();
    ++result_.iterations;
    for (int node = 0; node < std::ssize(proposal_); ++node) {
      if (fusion_.choice(node) != 1) {
        proposal_[node] = result_.labels[node];
      }
    }
    if (proposal_ == result_.labels) {
      return false;
    }
    const double energy = links_.model().energy(proposal_);
    if (feasible && energy >= result_.energy) {
      return false;
    }
    result_.labels = proposal_;
    result_.energy = energy;
    return true;
  }

  DescentOptions options_;
  detail::Links<Scalar> links_;
  detail::Fusion<Scalar> fusion_;
  Icm<Scalar> icm_;
  std::vector<int> proposal_;
  MapResult result_;
};

}  // namespace hades
