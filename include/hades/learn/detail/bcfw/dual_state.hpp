// The part of BCFW's state that all examples share: the weights, the loss term, and the outer loop
// that steers them from pass to pass.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <hades/learn/bcfw_options.hpp>
#include <hades/learn/detail/bcfw/proximal.hpp>
#include <hades/learn/detail/iterate.hpp>

namespace hades::detail {

/// What a block's step reads and moves. A shard works on a copy of it.
struct DualPoint {
  Iterate iterate;
  double lambda = 0;
  double stiffness = 0;  ///< What takes lambda's place in a step.
  int effort = 0;        ///< Of an oracle with a Memory.
  double loss_term = 0;
  double entries_stepped = 0;  ///< Weights moved in this pass, repeats included.
};

class DualState {
 public:
  DualState(int dimension, int examples, const BcfwOptions& options, std::vector<Sign> signs)
      : point{.iterate = {dimension, options.proximal ? Averaging::none : options.averaging,
                          std::move(signs)}},
        options_(&options),
        moves_per_weight_(std::min(3.0, (examples + 1) / 2.0)),
        proximal_(options.lambda) {
    if (!options.start.empty()) {
      validate_start(options.start, dimension);
      proximal_.start_from(point.iterate, options.start);
      point.iterate.restart_average(options.averaging);
    }
    follow_proximal();
  }

  DualPoint point;

  /// Starts again from blocks that `fill` adds to the point, near the weights that they once had.
  void start_from(const std::vector<double>& weights, FunctionRef<void(DualPoint&)> fill) {
    point.iterate.scale(0);
    proximal_ = ProximalTerm(point.lambda);
    fill(point);
    if (options_->proximal) {
      proximal_.resume_near(point.iterate, options_->start.empty() ? weights : options_->start);
    }
    point.iterate.restart_average(options_->averaging);
    follow_proximal();
    refresh_dual();
  }

  /// Starts the proximal term and the average once a pass has moved each weight a few times. Until
  /// then examples share so few features that their steps hardly disturb each other, and both would
  /// only slow the run.
  void end_batch() {
    if (options_->proximal && !proximal_.enabled() &&
        point.entries_stepped > moves_per_weight_ * point.iterate.weights().size()) {
      proximal_.enable(point.iterate, dual());
      point.iterate.restart_average(options_->averaging);
      follow_proximal();
    }
  }

  /// Moves the proximal centre. Returns the work, in the unit of prices.hpp.
  double end_pass(double block_gaps) {
    constexpr double price_per_weight = 10;
    constexpr double passes_over_weights = 10;
    point.entries_stepped = 0;
    if (proximal_.enabled()) {
      proximal_.recentre(point.iterate, point.loss_term, block_gaps);
      follow_proximal();
    }
    last_dual_ = dual();
    return price_per_weight * (proximal_.enabled() ? passes_over_weights : 1) *
           point.iterate.weights().size();
  }

  /// An oracle with a Memory tries harder each time that the gap has fallen to a third, from the
  /// point where it is 3% of the loss term. A weak answer would otherwise pass for a small gap.
  void raise_effort(double gap) {
    constexpr double first_gap = 0.03;
    constexpr double shrinkage = 3;
    while (point.effort < max_effort &&
           gap * std::pow(shrinkage, point.effort) < first_gap * point.loss_term) {
      ++point.effort;
    }
  }

  /// Keeps the weights. The blocks must move mass to their truths in the same proportion.
  void lower_lambda(double lambda) {
    point.loss_term *= lambda / point.lambda;
    proximal_.lower_lambda(point.iterate, lambda);
    point.iterate.restart_average(point.iterate.averaging());
    follow_proximal();
    last_dual_ = dual();
  }

  /// Tells that the working sets have changed, after steps that may have stalled within them.
  void expect_progress() { proximal_.lift_ceiling(); }

  /// Brings `dual` up to date inside a pass.
  void refresh_dual() {
    if (proximal_.enabled()) {
      proximal_.raise_dual(point.iterate, point.loss_term);
    }
    last_dual_ = dual();
  }

  /// The dual at the end of the last pass, or at a later `refresh_dual`. It takes no time.
  [[nodiscard]] double last_dual() const { return last_dual_; }

  /// Plain steps never lower the dual. Proximal steps may, so this is then the best at any pass's
  /// end.
  [[nodiscard]] double dual() const {
    return proximal_.enabled()
               ? proximal_.best_dual()
               : point.loss_term - point.lambda / 2 * squared_norm(point.iterate.weights());
  }

  void visit_state(Archive& archive) {
    archive(point.iterate, point.effort, point.loss_term, point.entries_stepped);
    archive.check(point.effort >= 0 && point.effort <= max_effort, "the decoding effort");
    proximal_.visit_state(archive, point.iterate);
    follow_proximal();
    if (archive.version() == 1) {
      last_dual_ = dual();
    } else {
      archive(last_dual_);
    }
  }

 private:
  static constexpr int max_effort = 5;

  void follow_proximal() {
    point.lambda = proximal_.lambda();
    point.stiffness = proximal_.stiffness();
  }

  const BcfwOptions* options_;
  /// Three, but no more than half of the examples can make. One example disturbs no other.
  double moves_per_weight_;
  ProximalTerm proximal_;
  double last_dual_ = 0;
};

}  // namespace hades::detail
