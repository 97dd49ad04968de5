// What the two forms of an example's dual state have in common.
//
// A block is a distribution alpha over a few outputs, its corners. With share = weight / M and
// scale = share / lambda, it adds scale * sum alpha_j psi_j to the weights and
// share * sum alpha_j loss_j to b, and the dual is b - lambda/2 |w|^2. Blocks keep psi unscaled
// and count gaps and gains in units of their share.
#pragma once

#include <cmath>

#include <hades/core/sparse_vector.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/line_search.hpp>

namespace hades::detail {

/// A change of one block's alpha, as what it does to sum alpha_j psi_j and to sum alpha_j loss_j.
struct Direction {
  SparseVector features;
  double loss = 0;
  double limit = 0;         ///< The longest step that keeps alpha a distribution.
  double squared_norm = 0;  ///< Of `features`.

  /// Exact line search at the weights `w`: gap / (scale * |features|^2), clipped to [0, limit].
  [[nodiscard]] double best_step(Weights w, double scale) const {
    return limit > 0 ? LineSearch(loss - features.dot(w.data()), scale * squared_norm, limit).step
                     : 0;
  }
};

/// A step that a block could take, before the scale of its weights is known.
struct Trial {
  double gap = 0;
  double squared_norm = 0;
  double limit = 0;

  [[nodiscard]] LineSearch search(double scale) const { return {gap, scale * squared_norm, limit}; }
};

/// A corner's part in its block.
struct Mass {
  double loss = 0;
  double alpha = 0;
  double hinge = 0;    ///< At the weights of the present visit.
  double change = 0;   ///< Of alpha, per unit of step along the planned direction.
  double settled = 0;  ///< Alpha before the steps that a merge may still take back.

  void advance(double step) {
    const bool emptied = change < 0 && step >= alpha / -change;
    alpha = emptied ? 0 : alpha + step * change;
    change = 0;
  }

  void visit_mass(Archive& archive) { archive(loss, alpha, hinge); }
};

[[nodiscard]] inline double mean_hinge(const auto& corners) {
  double mean = 0;
  for (const Mass& corner : corners) {
    mean += corner.alpha * corner.hinge;
  }
  return mean;
}

/// Refuses loaded corners whose alpha is no distribution.
inline void check_distribution(const Archive& archive, const auto& corners) {
  double total = 0;
  for (const Mass& corner : corners) {
    archive.check(std::isfinite(corner.loss), "a cached loss");
    total += corner.alpha;
  }
  archive.check(std::abs(total - 1) < 1e-3, "an example's dual mass");
}

}  // namespace hades::detail
