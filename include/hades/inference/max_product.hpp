// Energy minimisation by sequential message passing: max-product belief propagation, and
// Kolmogorov's tree-reweighted variant TRW-S. Both solve a forest exactly, in one sweep.
#pragma once

#include <cmath>
#include <concepts>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/messages/message_passer.hpp>
#include <hades/inference/detail/messages/min_sum.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/sweep_options.hpp>

namespace hades {

namespace detail {

/// The body of both solvers, compiled once for the two.
template <std::floating_point Scalar>
class MaxProduct {
 public:
  const MapResult& solve(const PairwiseModel<Scalar>& model, const SweepOptions& options,
                         bool reweighted, std::span<const Scalar> messages = {}) {
    options.validate();
    const Deadline deadline(options.time_limit);
    graph_.build(model);
    labels_.resize(model.node_count());
    beliefs_.resize(keeps_beliefs_ ? model.row_start(model.node_count()) : 0);
    result_.clear();
    if (graph_.is_forest()) {
      solve_forest();
    } else {
      passer_.start(graph_, {reweighted, options.damping}, messages);
      sweep_until_done(options, deadline, reweighted);
    }
    return result_;
  }

  /// Those of the last solve, from which the next may start.
  [[nodiscard]] std::span<const Scalar> messages() const { return passer_.messages(); }

  /// Makes later solves keep each node's belief.
  void keep_beliefs() { keeps_beliefs_ = true; }

  /// A node's unary plus its incoming messages, as the last pass saw them.
  [[nodiscard]] ConstVectorView<Scalar> belief(int node) const {
    return {&beliefs_[graph_.model().row_start(node)], graph_.model().label_count(node)};
  }

 private:
  /// Dynamic programming: messages run from the leaves to the roots, and labels back.
  void solve_forest() {
    passer_.start(graph_, {});
    pass(PassDirection::backward);
    offer_labels();
    result_.lower_bound = result_.energy;
    result_.iterations = 1;
  }

  void sweep_until_done(const SweepOptions& options, const Deadline& deadline, bool reweighted) {
    double previous = no_bound;
    for (bool done = false; !done;) {
      const bool infeasible = pass(PassDirection::forward) == forbidden<double>;
      const double estimate = infeasible ? forbidden<double> : pass(PassDirection::backward);
      const bool settled = std::abs(estimate - previous) <= options.tolerance * std::abs(estimate);
      previous = estimate;
      done = ++result_.iterations == options.max_sweeps || settled || deadline.passed();
      if (done || estimate == forbidden<double> || result_.iterations % options.label_every == 0) {
        offer_labels();
      }
      if (reweighted || estimate == forbidden<double>) {
        result_.raise_bound(estimate);
      }
      done = done || closes_gap<Scalar>(result_.lower_bound, result_.energy);
    }
  }

  double pass(PassDirection direction) {
    double estimate = 0;
    with_rows(graph_.model(), scratch_, [&](const auto& rows) {
      estimate = passer_.pass(rows, direction, [&](int node, const auto& belief) {
        if (keeps_beliefs_) {
          rows.at(&beliefs_[graph_.model().row_start(node)], belief.size()) = belief;
        }
      });
    });
    return estimate;
  }

  void offer_labels() {
    with_rows(graph_.model(), scratch_,
              [&](const auto& rows) { passer_.read_labels(rows, labels_); });
    result_.offer(labels_, graph_.model().energy(labels_));
  }

  SweepGraph<Scalar> graph_;
  MessagePasser<Scalar, MinSum> passer_;
  AlignedVector<Scalar> scratch_;
  std::vector<Scalar> beliefs_;
  bool keeps_beliefs_ = false;
  std::vector<int> labels_;
  MapResult result_;
};

}  // namespace detail

/// Use it as `BeliefPropagation` or `Trws`. It keeps the best labelling of any sweep; ties go to
/// the lowest label.
template <std::floating_point Value, bool Reweighted>
class SequentialMaxProduct {
 public:
  using Scalar = Value;

  SequentialMaxProduct() = default;
  explicit SequentialMaxProduct(SweepOptions options) : options_(options) {
    require<OptionError>(!Reweighted || options.damping == 0, "TRW-S takes no damping");
  }

  static constexpr bool proves_bounds() { return Reweighted; }
  [[nodiscard]] bool is_default_trws() const { return Reweighted && options_ == SweepOptions{}; }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    return body_.solve(model, options_, Reweighted);
  }

  /// Runs at most `sweeps` sweeps from `messages` and leaves the new ones there.
  const MapResult& solve(const PairwiseModel<Scalar>& model, std::vector<Scalar>& messages,
                         int sweeps) {
    SweepOptions options = options_;
    options.max_sweeps = sweeps;
    const MapResult& result = body_.solve(model, options, Reweighted, messages);
    messages.assign(body_.messages().begin(), body_.messages().end());
    return result;
  }

 private:
  SweepOptions options_;
  detail::MaxProduct<Scalar> body_;
};

/// Finds good labellings in the fewest sweeps, but proves a bound only on forests.
template <std::floating_point Scalar = float>
using BeliefPropagation = SequentialMaxProduct<Scalar, false>;

/// Proves a lower bound on any graph, which no sweep lowers.
template <std::floating_point Scalar = float>
using Trws = SequentialMaxProduct<Scalar, true>;

}  // namespace hades
