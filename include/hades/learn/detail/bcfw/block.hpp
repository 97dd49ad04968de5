// What the two forms of an example's dual state have in common.
//
// A block is a distribution alpha over a few outputs, its corners. With share = weight / M and
// scale = share / lambda, it adds scale * sum alpha_j psi_j to the weights and
// share * sum alpha_j loss_j to b, and the dual is b - lambda/2 |w|^2. Blocks keep psi unscaled
// and count gaps and gains in units of their share.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <vector>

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
  double work = 0;          ///< Of finding it.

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
    alpha = after_step(alpha, change, step);
    change = 0;
  }

  void visit_mass(Archive& archive) { archive(loss, alpha, hinge); }
};

/// How far a working set may grow.
struct Capacity {
  int least_corners = 1;  ///< These stay, whatever memory they take.
  int most_corners = 1;
  double bytes = 0;
  // Of reading all its corners, up to which it keeps those without mass, and those with some.
  double spare_work = 0;
  double work = 0;
};

/// The corners of a block. One that is dropped leaves its storage for the next.
template <std::derived_from<Mass> Corner>
class CornerList {
 public:
  [[nodiscard]] std::span<const Corner> corners() const { return std::span(corners_).first(size_); }
  std::span<Corner> corners() { return std::span(corners_).first(size_); }

  [[nodiscard]] double mean_hinge() const {
    double mean = 0;
    for (const Mass& corner : corners()) {
      mean += corner.alpha * corner.hinge;
    }
    return mean;
  }

  [[nodiscard]] int most_violated() const {
    int most = 0;
    for (int index = 1; index < size_; ++index) {
      most = corners_[index].hinge > corners_[most].hinge ? index : most;
    }
    return most;
  }

  /// The block gap, as far as these corners show it.
  [[nodiscard]] double gap() const {
    return std::max(0.0, corners_[most_violated()].hinge - mean_hinge());
  }

  void advance(double step) {
    for (Mass& corner : corners()) {
      corner.advance(step);
    }
  }

 protected:
  /// The new corner holds whatever its storage held before.
  Corner& append() {
    resize(size_ + 1);
    return corners_[size_ - 1];
  }

  void resize(int size) {
    corners_.resize(std::max<std::size_t>(corners_.size(), size));
    size_ = size;
  }

  /// Refuses loaded corners whose alpha is no distribution.
  void check_distribution(const Archive& archive) const {
    constexpr double rounding = 1e-3;
    double total = 0;
    for (const Mass& corner : corners()) {
      archive.check(std::isfinite(corner.loss), "a cached loss");
      total += corner.alpha;
    }
    archive.check(std::abs(total - 1) < rounding, "an example's dual mass");
  }

  std::vector<Corner> corners_;
  int size_ = 0;
};

/// A form of working set, for the example that a decoder `D` looks at. A visit calls `prune` and
/// `compute_hinges`, then `assess` and `admit` for each new output, then `plan` and `advance`.
template <class B, class D>
concept BlockFor = requires(B& block, D& decoder, typename B::Candidate& candidate, double scale,
                            Capacity capacity, Direction& direction) {
  block.prune(decoder, capacity);
  block.compute_hinges(decoder);
  block.assess(decoder, candidate);
  { block.admit(candidate) } -> std::same_as<typename B::Corner&>;
  block.plan(decoder, scale, direction);
  block.advance(scale);
  { block.work_of_reading() } -> std::same_as<double>;
};

}  // namespace hades::detail
