// The best weights that a run has measured, and where it measures next.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/result.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/svm_objective.hpp>

namespace hades::detail {

class BestWeights {
 public:
  /// With few examples, the optimum over the working sets jumps about until they are nearly
  /// complete. With `is_cautious`, a sweep therefore goes only part of the way there from the best
  /// weights. If such a sweep finds nothing new, the primal has fallen by that part of the gap.
  explicit BestWeights(bool is_cautious) : is_cautious_(is_cautious) {}

  [[nodiscard]] bool exists() const { return std::isfinite(primal_.found); }
  [[nodiscard]] Primal primal() const { return primal_; }

  [[nodiscard]] Result result(double dual) const {
    return {.weights = weights_,
            .primal = primal_.reported(),
            .dual = dual,
            .certified = primal_.certified()};
  }

  /// The weights to measure when the steps have led to `proposed`.
  [[nodiscard]] std::vector<double> trial(std::vector<double> proposed) const {
    if (is_cautious_ && exists()) {
      blend(proposed, boldness_, 1 - boldness_, weights_.data());
    }
    return proposed;
  }

  /// Forgets the weights if their primal has turned out to be too low an estimate.
  void check_against(double dual) {
    if (contradicts(primal_.reported(), dual)) {
      *this = BestWeights(is_cautious_);
    }
  }

  /// Keeps `weights` if they are the best yet, and returns whether they are. It compares what the
  /// oracle found, since the steps cannot lower a loose bound, unless `by_report`.
  bool offer(std::vector<double> weights, Primal primal, bool by_report) {
    const bool is_better = !exists() || (by_report ? primal.reported() < primal_.reported()
                                                   : primal.found < primal_.found);
    if (exists()) {
      boldness_ = std::clamp(boldness_ * (is_better ? reward : penalty), least_boldness, 1.0);
    }
    if (is_better) {
      weights_ = std::move(weights);
      primal_ = primal;
    }
    return is_better;
  }

  void visit_state(Archive& archive, std::size_t dimension) {
    archive(weights_, primal_.found, primal_.bound, boldness_);
    archive.check(weights_.size() == (exists() ? dimension : 0), "the best weights");
  }

 private:
  // These keep the boldness where about half of the sweeps lower the primal. Any reward from 1.2 to
  // 2 does as well, and no fixed boldness does.
  static constexpr double reward = 1.4;
  static constexpr double penalty = 0.75;
  static constexpr double least_boldness = 0.02;

  bool is_cautious_;
  std::vector<double> weights_;
  Primal primal_{std::numeric_limits<double>::infinity(), unknown_excess};
  double boldness_ = 0.5;  ///< The part of the way that a cautious sweep goes.
};

}  // namespace hades::detail
