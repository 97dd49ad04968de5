// The sequential sweep that max-product, TRW-S and sum-product share. It visits the nodes in order
// and then in reverse; each node sends messages to the neighbours still ahead. A link stores only
// the message that was sent last, since that is the one its next visitor needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/rounding.hpp>
#include <hades/inference/detail/sweep_graph.hpp>

namespace hades::detail {

enum class PassDirection { forward, backward };

struct PassRule {
  /// Whether a node shares its belief among the monotonic chains through it, as in TRW-S.
  bool reweighted = false;
  /// The share of the previous message in the next.
  double damping = 0;
};

/// `Semiring` supplies `total` and `send`.
template <std::floating_point Scalar, class Semiring>
class MessagePasser {
 public:
  /// Takes up `messages`, or zeros if their size does not fit; what they forbid is forgotten.
  /// `graph` must outlive the passes.
  void start(const SweepGraph<Scalar>& graph, PassRule rule,
             std::span<const Scalar> messages = {}) {
    graph_ = &graph;
    reweighted_ = rule.reweighted;
    last_magnitude_ = 0;
    damping_ = static_cast<Scalar>(rule.damping);
    if (messages.size() == graph.message_size()) {
      messages_.resize(messages.size());
      std::ranges::transform(messages, messages_.begin(), [](Scalar value) {
        return std::abs(value) < -lowest_energy<Scalar> ? value : 0;
      });
    } else {
      messages_.assign(graph.message_size(), 0);
    }
    overwritten_.assign(damping_ > 0 ? messages_.size() : 0, 0);
  }

  [[nodiscard]] std::span<const Scalar> messages() const { return messages_; }
  [[nodiscard]] Semiring& semiring() { return semiring_; }

  /// One pass, which shows `visit(node, belief)` each node's unary plus its incoming messages.
  ///
  /// Returns the sum of the constants taken out of the messages, plus each belief's total times
  /// the share of it that was not sent on. With reweighting that is a lower bound on the energy;
  /// without, the Bethe free energy at a fixed point. It is infinite if a node has no label left.
  template <int Width>
  [[gnu::flatten]] double pass(const Rows<Scalar, Width> rows, PassDirection direction,
                               auto&& visit) {
    const std::span<const int> order = graph_->order();
    const bool forward = direction == PassDirection::forward;
    double free_energy = 0;
    double magnitude = 0;
    for (std::size_t step = 0; step < order.size(); ++step) {
      const int node = order[forward ? step : order.size() - 1 - step];
      const auto ahead = forward ? graph_->later(node) : graph_->earlier(node);
      const auto behind = forward ? graph_->earlier(node) : graph_->later(node);
      auto belief = rows.temporary(Temporary::belief, rows.width(node));
      belief = rows.unary(node);
      for (const Arc<Scalar>& arc : graph_->arcs(node)) {
        belief += rows.at(&messages_[arc.message], belief.size());
      }
      visit(node, belief);

      const int sent = static_cast<int>(ahead.size());
      const int chains = reweighted_ ? std::max({sent, static_cast<int>(behind.size()), 1}) : 1;
      if (sent != chains) {
        const Scalar total = Semiring::total(belief);
        if (total == forbidden<Scalar>) {
          return conclude(total, magnitude);
        }
        free_energy += static_cast<double>(chains - sent) / chains * total;
        magnitude += std::abs(total);
      }
      const Scalar share = Scalar{1} / static_cast<Scalar>(chains);
      for (const Arc<Scalar>& arc : ahead) {
        const double constant = send(rows, share * belief, rows.labels(node), arc);
        if (constant == forbidden<double>) [[unlikely]] {
          return conclude(constant, magnitude);
        }
        free_energy += constant;
        magnitude += std::abs(constant);
      }
    }
    return conclude(free_energy, magnitude);
  }

  /// After a backward pass: labels the nodes in order, each given the labels of its earlier
  /// neighbours and the messages of its later ones.
  template <int Width>
  [[gnu::flatten]] void read_labels(const Rows<Scalar, Width> rows, std::span<int> labels) const {
    for (const int node : graph_->order()) {
      auto costs = rows.temporary(Temporary::belief, rows.width(node));
      costs = rows.unary(node);
      for (const Arc<Scalar>& arc : graph_->later(node)) {
        costs += rows.at(&messages_[arc.message], costs.size());
      }
      for (const Arc<Scalar>& arc : graph_->earlier(node)) {
        rows.add_table_row(costs, arc.weight, graph_->inward(arc), labels[arc.neighbour]);
      }
      // Few labels change between sweeps, so behind this branch the next node need not wait.
      if (const int best = rows.best_label(costs); best != labels[node]) {
        labels[node] = best;
      }
    }
  }

 private:
  /// Reweighting lets huge constants cancel, and a pass inherits the rounding of the one before.
  /// Once a sum may have overflowed into a forbidden state, no later pass bounds anything.
  double conclude(double free_energy, double magnitude) {
    if (!reweighted_) {
      return free_energy;
    }
    const double of_both = magnitude + last_magnitude_;
    const bool may_overflow = of_both > largest_finite<Scalar> / 64;
    last_magnitude_ = may_overflow ? of_both : magnitude;
    return may_overflow ? -forbidden<double> : after_cancellation<Scalar>(free_energy, of_both);
  }

  /// Replaces the message that came in along `arc` by the one that goes out. Returns the constant
  /// that was taken out of it.
  template <int Width>
  Scalar send(const Rows<Scalar, Width>& rows, const auto& belief, int labels,
              const Arc<Scalar>& arc) {
    Scalar* const slot = &messages_[arc.message];
    auto cavity = rows.temporary(Temporary::cavity, belief.size());
    cavity = belief - rows.at(slot, belief.size()).min(largest_finite<Scalar>);
    auto message = rows.temporary(Temporary::message, rows.width(arc.neighbour));
    const Scalar constant =
        semiring_.send(rows, cavity, labels, arc, graph_->outward(arc), message);
    if (constant == forbidden<Scalar>) [[unlikely]] {
      return constant;
    }
    if (damping_ > 0) {
      Scalar* const previous = overwritten_.data() + arc.message;
      message = (1 - damping_) * message + damping_ * rows.at(previous, message.size());
      std::copy_n(slot, belief.size(), previous);
    }
    rows.at(slot, message.size()) = message;
    return constant;
  }

  const SweepGraph<Scalar>* graph_ = nullptr;
  Semiring semiring_;
  AlignedVector<Scalar> messages_;
  AlignedVector<Scalar> overwritten_;  ///< For damping: each link's message in the other direction.
  Scalar damping_ = 0;
  bool reweighted_ = false;
  double last_magnitude_ = 0;  ///< Of the constants of the pass that left the messages.
};

}  // namespace hades::detail
