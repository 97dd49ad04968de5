// The proximal outer loop of the default solver.
//
// With a small lambda, each block's step throws the weights far, and the next steps undo most of
// it. So the blocks solve a stiffer problem, P(w) + kappa/2 |w - centre|^2, and after each pass the
// centre moves to the present weights. With v the sum of the blocks at the true lambda,
//
//   w = (lambda v + kappa centre) / (lambda + kappa).
//
// The blocks stay a feasible point of the true dual, which is therefore still a lower bound, and at
// a fixed point w = v = centre is the true optimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/line_search.hpp>

namespace hades::detail {

class ProximalTerm {
 public:
  explicit ProximalTerm(double lambda) : lambda_(lambda) {}

  /// Centres the term on the present weights, whose dual is `dual`.
  void enable(Iterate& iterate, double dual) {
    recover(iterate, sum_);
    kappa_ = initial_ratio * lambda_;
    best_dual_ = dual;
    place(iterate);
  }

  /// Centres the term on `weights`, while the blocks are still zero. The term starts stiff, so that
  /// the first steps keep what those weights know.
  void start_from(Iterate& iterate, const std::vector<double>& weights) {
    sum_.assign(weights.size(), 0);
    kappa_ = warm_ratio * lambda_;
    iterate.assign(weights);
    place(iterate);
  }

  /// Centres the term on `weights`, while the iterate holds the sum of the blocks.
  void resume_near(Iterate& iterate, const std::vector<double>& weights) {
    recover(iterate, sum_);
    kappa_ = initial_ratio * lambda_;
    iterate.assign(weights);
    place(iterate);
  }

  [[nodiscard]] bool enabled() const { return kappa_ > 0; }
  [[nodiscard]] double lambda() const { return lambda_; }

  /// What takes lambda's place in the block update.
  [[nodiscard]] double stiffness() const { return lambda_ + kappa_; }

  [[nodiscard]] double best_dual() const { return best_dual_; }

  /// Evaluates b - lambda/2 |v|^2 after the best shift of mass towards the truths, and returns
  /// whether that is the best dual yet.
  bool raise_dual(const Iterate& iterate, double loss_term) {
    recover(iterate, sum_);
    const double dual =
        LineSearch(loss_term, lambda_ * iterate.projected_squared_norm(sum_), 1).gain;
    return dual > std::exchange(best_dual_, std::max(best_dual_, dual));
  }

  /// Moves the centre to the weights and adapts kappa. `block_gaps` is their sum in the last pass.
  /// Whenever the dual stalls, kappa's ceiling halves, so at worst this fades into plain BCFW.
  void recentre(Iterate& iterate, double loss_term, double block_gaps) {
    stalled_passes_ = raise_dual(iterate, loss_term) ? 0 : stalled_passes_ + 1;
    if (stalled_passes_ == patience) {
      stalled_passes_ = 0;
      largest_ratio_ = kappa_ / lambda_ / 2;
    }
    const double ratio =
        std::min(kappa_ / lambda_ * adaptation(iterate, block_gaps), largest_ratio_);
    kappa_ = std::max(ratio, least_ratio) * lambda_;
    place(iterate);
  }

  void lift_ceiling() {
    stalled_passes_ = 0;
    largest_ratio_ = highest_ceiling;
  }

  /// For a caller that keeps v as it is. The stiffness stays, too.
  void lower_lambda(Iterate& iterate, double lambda) {
    if (enabled()) {
      recover(iterate, sum_);
      best_dual_ *= lambda / lambda_;
      largest_ratio_ *= lambda_ / lambda;
      kappa_ += lambda_ - lambda;
      lambda_ = lambda;
      place(iterate);
    }
    lambda_ = lambda;
  }

  void visit_state(Archive& archive, const Iterate& iterate) {
    const double lambda = lambda_;
    archive(lambda_, kappa_, largest_ratio_, best_dual_, centre_, drift_, drift_length_);
    archive.counter(stalled_passes_);
    const std::size_t dimension = iterate.weights().size();
    archive.check(lambda_ == lambda && centre_.size() == (enabled() ? dimension : 0) &&
                      (drift_.empty() || drift_.size() == dimension),
                  "the proximal term");
  }

 private:
  // Of kappa to lambda. It adapts within a few passes, so only the size of these matters.
  static constexpr double initial_ratio = 4;
  static constexpr double warm_ratio = 30;
  static constexpr double least_ratio = 1e-3;  ///< As good as none, but it can still grow.
  static constexpr double highest_ceiling = 1e6;
  /// The passes without a better dual that count as a stall. It zigzags for two or three.
  static constexpr int patience = 6;

  void recover(const Iterate& iterate, std::vector<double>& sum) const {
    const Weights current = iterate.unprojected();
    sum.assign(current.data(), current.data() + current.size());
    if (enabled()) {
      blend(sum, stiffness() / lambda_, -kappa_ / lambda_, centre_.data());
    }
  }

  void place(Iterate& iterate) {
    centre_.assign(iterate.weights().data(), iterate.weights().data() + sum_.size());
    blend(sum_, lambda_ / stiffness(), kappa_ / stiffness(), centre_.data());
    iterate.assign(sum_);
  }

  /// The duality gap is the block gaps plus lambda/2 |v - w|^2. Too large a kappa shows as the
  /// second part dominating while the weights drift steadily; too small a one as the first part
  /// dominating while they jump back and forth.
  double adaptation(const Iterate& iterate, double block_gaps) {
    const bool first_pass = drift_.empty();
    drift_.resize(sum_.size());
    blend(centre_, -1, 1, iterate.weights().data());  // It is placed anew after this.
    const double length = std::sqrt(squared_norm(centre_));
    const double agreement = dot(centre_.data(), drift_.data(), std::ssize(drift_));
    const double cosine = agreement == 0 ? 0 : agreement / (length * drift_length_);
    drift_.swap(centre_);
    drift_length_ = length;
    if (first_pass || length == 0) {
      return 1;
    }
    const double residual = kappa_ * kappa_ / (2 * lambda_) * length * length;
    return factor_for(block_gaps / residual, cosine);
  }

  /// `balance` is the block gaps over the other part, and `cosine` that of the last two drifts.
  /// Within a factor of three of even, kappa falls only if the weights drift. The limits keep one
  /// noisy pass from undoing several; they were fitted on chains, images and sparse classes.
  static double factor_for(double balance, double cosine) {
    constexpr double least_balance = 0.3;
    constexpr double steepest_fall = 0.25;
    constexpr double steady_cosine = 0.4;
    constexpr double gentle_fall = 0.9;
    constexpr double wavering_cosine = 0.25;
    constexpr double rise_if_wavering = 1.5;
    constexpr double rise_if_reversing = 2;
    if (balance < least_balance) {
      return std::max(steepest_fall, gentle_fall * balance / least_balance);
    }
    const double towards_balance = std::sqrt(least_balance * balance);
    if (towards_balance < 1) {
      return cosine > steady_cosine ? gentle_fall : 1;
    }
    const double steepest_rise = cosine < 0 ? rise_if_reversing : rise_if_wavering;
    return cosine < wavering_cosine ? std::min(towards_balance, steepest_rise) : 1;
  }

  double lambda_;
  double kappa_ = 0;
  double largest_ratio_ = highest_ceiling;
  double best_dual_ = 0;
  int stalled_passes_ = 0;
  std::vector<double> centre_;
  std::vector<double> drift_;  ///< The centre's last move.
  double drift_length_ = 0;
  std::vector<double> sum_;  ///< Scratch for v.
};

}  // namespace hades::detail
