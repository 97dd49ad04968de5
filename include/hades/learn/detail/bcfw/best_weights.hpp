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

  [[nodiscard]] bool exists() const { return std::isfinite(primal_); }
  [[nodiscard]] double primal() const { return primal_; }
  [[nodiscard]] bool is_certified() const { return is_certified_; }

  [[nodiscard]] Result result(double dual) const {
    return {.weights = weights_, .primal = primal_, .dual = dual, .certified = is_certified_};
  }

  /// The weights to measure when the steps have led to `proposed`.
  [[nodiscard]] std::vector<double> trial(std::vector<double> proposed) const {
    if (is_cautious_ && exists()) {
      blend(proposed, boldness_, 1 - boldness_, weights_.data());
    }
    return proposed;
  }

  /// Keeps `weights` if they are the best yet, and returns whether they are. The later ones also
  /// win if a bound meets an estimate, or if the earlier estimate has turned out to be below the
  /// `dual`.
  bool offer(std::vector<double> weights, Primal primal, double dual) {
    const bool is_better = primal.reported() < primal_ || primal.certified() != is_certified_ ||
                           !exists() || contradicts(primal_, dual);
    if (exists()) {
      boldness_ = std::clamp(boldness_ * (is_better ? reward : penalty), least_boldness, 1.0);
    }
    if (is_better) {
      weights_ = std::move(weights);
      primal_ = primal.reported();
      is_certified_ = primal.certified();
    }
    return is_better;
  }

  void visit_state(Archive& archive, std::size_t dimension) {
    archive(weights_, primal_, is_certified_, boldness_);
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
  double primal_ = std::numeric_limits<double>::infinity();
  bool is_certified_ = false;
  double boldness_ = 0.5;  ///< The part of the way that a cautious sweep goes.
};

}  // namespace hades::detail
