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
  DualState(int dimension, const BcfwOptions& options, std::vector<Sign> signs)
      : point{.iterate = {dimension, options.proximal ? Averaging::none : options.averaging,
                          std::move(signs)}},
        options_(&options),
        proximal_(options.lambda) {
    if (!options.start.empty()) {
      validate_start(options.start, dimension);
      proximal_.start_from(point.iterate, options.start);
      point.iterate.restart_average(options.averaging);
    }
    follow_proximal();
  }

  DualPoint point;

  /// Starts the proximal term and the average once a pass has moved each weight a few times. Until
  /// then examples share so few features that their steps hardly disturb each other, and both would
  /// only slow the run.
  void end_batch() {
    constexpr double moves_per_weight = 3;
    if (options_->proximal && !proximal_.enabled() &&
        point.entries_stepped > moves_per_weight * point.iterate.weights().size()) {
      proximal_.enable(point.iterate, dual());
      point.iterate.restart_average(options_->averaging);
      follow_proximal();
    }
  }

  /// Moves the proximal centre, and raises the decoding effort as the block gaps' sum falls.
  void end_pass(double block_gaps) {
    point.entries_stepped = 0;
    if (proximal_.enabled()) {
      proximal_.recentre(point.iterate, point.loss_term, block_gaps);
      follow_proximal();
    }
    while (point.effort < max_effort &&
           block_gaps * std::pow(3, point.effort) < 0.03 * point.loss_term) {
      ++point.effort;
    }
  }

  /// Keeps the weights. The blocks must move mass to their truths in the same proportion.
  void lower_lambda(double lambda) {
    point.loss_term *= lambda / point.lambda;
    proximal_.lower_lambda(point.iterate, lambda);
    point.iterate.restart_average(point.iterate.averaging());
    follow_proximal();
  }

  /// Brings `dual` up to date inside a pass.
  void refresh_dual() {
    if (proximal_.enabled()) {
      proximal_.raise_dual(point.iterate, point.loss_term);
    }
  }

  /// Plain steps never lower the dual. Proximal steps may, so this is then the best at any pass's
  /// end.
  [[nodiscard]] double dual() const {
    return proximal_.enabled()
               ? proximal_.best_dual()
               : point.loss_term - point.lambda / 2 * point.iterate.weights().squaredNorm();
  }

  void visit_state(Archive& archive) {
    archive(point.iterate, point.effort, point.loss_term, point.entries_stepped);
    archive.check(point.effort >= 0 && point.effort <= max_effort, "the decoding effort");
    proximal_.visit_state(archive, point.iterate);
    follow_proximal();
  }

 private:
  static constexpr int max_effort = 5;

  void follow_proximal() {
    point.lambda = proximal_.lambda();
    point.stiffness = proximal_.stiffness();
  }

  const BcfwOptions* options_;
  ProximalTerm proximal_;
};

}  // namespace hades::detail
