// An example's dual state as feature vectors and their inner products. It suits any problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/detail/prefetch.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/line_search.hpp>

namespace hades::detail {

/// A step solves the block's dual over all its corners. Past the capacity, corners without mass are
/// dropped and light ones merged into their mean, which is still a feasible point. With a capacity
/// of one the block is just that mean, and the step is the textbook line search.
class FeatureBlock {
 public:
  struct Corner : Mass {
    SparseVector psi;
  };

  /// A decoded output before it joins the block.
  struct Candidate : Corner {
    std::vector<double> products;  ///< With each corner's psi, and last with its own.
  };

  /// All the mass starts on the truth, whose psi is zero.
  void start_at(const auto& /*truth*/) { start(); }
  void start() {
    grow();
    corners_[size_++].alpha = 1;
  }

  [[nodiscard]] std::span<const Corner> corners() const { return std::span(corners_).first(size_); }
  std::span<Corner> live() { return std::span(corners_).first(size_); }

  void prefetch_corners() const { prefetch(gram_.values()); }

  /// Makes room for one more corner.
  void prune(auto& decoder, int cache_size) {
    while (size_ > std::max(1, cache_size)) {
      shrink(decoder.buffer);
    }
  }

  void compute_hinges(const auto& decoder) {
    for (Corner& corner : live()) {
      corner.hinge = corner.loss - corner.psi.dot(decoder.weights.data());
    }
  }

  /// Takes in the output that was just decoded.
  void assess(auto& decoder, Candidate& candidate) const {
    decoder.add_difference(decoder.buffer.sink());
    candidate.products.clear();
    for (const Corner& corner : corners()) {
      candidate.products.push_back(corner.psi.dot(decoder.buffer.data()));
    }
    decoder.buffer.take(candidate.psi);
    candidate.products.push_back(candidate.psi.squared_norm());
    candidate.loss = decoder.loss();
    candidate.hinge = candidate.loss - candidate.psi.dot(decoder.weights.data());
  }

  void assess_truth(const auto& /*decoder*/, Candidate& candidate) const {
    candidate.psi.clear();
    candidate.products.assign(size_ + 1, 0);
    candidate.loss = 0;
    candidate.hinge = 0;
  }

  /// The Frank-Wolfe step from the block's mean towards `candidate`.
  [[nodiscard]] Trial try_step(const auto& /*decoder*/, const Candidate& candidate) const {
    double distance = candidate.products.back();
    for (int row = 0; row < size_; ++row) {
      double with_mean = 0;
      for (int column = 0; column < size_; ++column) {
        with_mean += corners_[column].alpha * gram_(row, column);
      }
      distance += corners_[row].alpha * (with_mean - 2 * candidate.products[row]);
    }
    // Two levels round the same output's features differently, which must not pass for a step.
    const double gap = candidate.hinge - mean_hinge(corners());
    const double rounding = 1e-6 * (candidate.loss + std::abs(candidate.hinge));
    return {gap > rounding ? gap : 0, distance, 1};
  }

  [[nodiscard]] static const SparseVector& psi_of(const auto& /*decoder*/,
                                                  const Candidate& candidate) {
    return candidate.psi;
  }

  void admit(Candidate& candidate) {
    if (holds(candidate)) {
      return;
    }
    if (size_ == std::ssize(corners_)) {
      grow();
    }
    Corner& corner = corners_[size_];
    static_cast<Mass&>(corner) = {.loss = candidate.loss, .hinge = candidate.hinge};
    std::swap(corner.psi, candidate.psi);
    for (int other = 0; other <= size_; ++other) {
      gram_(size_, other) = gram_(other, size_) = candidate.products[other];
    }
    ++size_;
  }

  void plan(auto& decoder, double scale, Direction& direction) {
    solve(scale);
    direction.loss = 0;
    direction.limit = std::numeric_limits<double>::infinity();
    for (const Corner& corner : corners()) {
      if (corner.change != 0) {
        decoder.buffer.sink().scaled(corner.change).add(corner.psi);
        direction.loss += corner.change * corner.loss;
      }
      if (corner.change < 0) {
        direction.limit = std::min(direction.limit, corner.alpha / -corner.change);
      }
    }
    // A longer step would magnify the rounding in the changes, which must sum to zero.
    direction.limit = std::min(direction.limit, longest_step);
    decoder.buffer.take(direction.features);
    direction.squared_norm = direction.features.squared_norm();
  }

  void advance(double step) {
    for (Corner& corner : live()) {
      corner.advance(step);
    }
  }

  /// Keeps the fraction `kept` of every corner's mass, and moves the rest to the truth.
  void move_to_truth(auto& decoder, double kept) {
    Candidate truth;
    assess_truth(decoder, truth);
    admit(truth);
    for (Corner& corner : live()) {
      corner.alpha *= kept;
    }
    const auto is_truth = [](const Corner& corner) {
      return corner.loss == 0 && corner.psi.squared_norm() == 0;
    };
    std::ranges::find_if(live(), is_truth)->alpha += 1 - kept;
  }

  void visit_state(Archive& archive, const auto& decoder) {
    // Each corner brings a row of the Gram matrix.
    const std::size_t entries = archive.length(std::size_t(size_) * size_, sizeof(double));
    size_ = static_cast<int>(std::sqrt(entries));
    if (archive.loading()) {
      corners_.resize(size_);
      gram_.assign(size_, size_);
    }
    for (int index = 0; index < size_; ++index) {
      corners_[index].visit_mass(archive);
      corners_[index].psi.visit_state(archive, decoder.buffer.dimension());
      archive.elements(std::span(&gram_(index, 0), size_));
    }
    check_distribution(archive, corners());
  }

 private:
  static constexpr double longest_step = 16;

  [[nodiscard]] bool holds(const Candidate& candidate) const {
    const double norm = candidate.products.back();
    for (int index = 0; index < size_; ++index) {
      const double distance = gram_(index, index) - 2 * candidate.products[index] + norm;
      const bool same_features =
          norm > 0 ? distance <= 1e-13 * norm : corners_[index].psi.squared_norm() == 0;
      if (same_features && corners_[index].loss == candidate.loss) {
        return true;
      }
    }
    return false;
  }

  /// Sets each corner's `change` to what takes alpha to the block's optimum.
  void solve(double scale) {
    work_.resize(2 * static_cast<std::size_t>(size_));
    const std::span alpha = std::span(work_).first(size_);
    const std::span gradient = std::span(work_).last(size_);
    std::ranges::transform(corners(), alpha.begin(), &Mass::alpha);
    std::ranges::transform(corners(), gradient.begin(), &Mass::hinge);
    const double gap = std::ranges::max(gradient) - mean_hinge(corners());
    maximise_on_simplex(gram_, scale, alpha, gradient, std::max(0.0, gap / 100), 8 * size_);
    for (int index = 0; index < size_; ++index) {
      corners_[index].change = alpha[index] - corners_[index].alpha;
    }
  }

  void grow() {
    Matrix<double> larger(size_ + 1, size_ + 1);
    for (int row = 0; row < size_; ++row) {
      std::copy_n(&gram_(row, 0), size_, &larger(row, 0));
    }
    gram_ = std::move(larger);
    corners_.emplace_back();
  }

  /// Removes the lightest corner, after handing any mass that it has to the next lightest.
  void shrink(FeatureBuffer& buffer) {
    move_lightest_to(size_ - 1);
    if (corners_[size_ - 1].alpha > 0) {
      move_lightest_to(size_ - 2);
      merge(size_ - 2, size_ - 1, buffer);
    }
    --size_;
  }

  /// Among the corners up to `place`. Of those without mass, the least violated counts as lightest.
  void move_lightest_to(int place) {
    const auto weight = [](const Corner& corner) { return std::pair(corner.alpha, corner.hinge); };
    int lightest = 0;
    for (int index = 1; index <= place; ++index) {
      lightest = weight(corners_[index]) < weight(corners_[lightest]) ? index : lightest;
    }
    if (lightest != place) {
      std::swap(corners_[lightest], corners_[place]);
      for (int other = 0; other < size_; ++other) {
        std::swap(gram_(lightest, other), gram_(place, other));
      }
      for (int other = 0; other < size_; ++other) {
        std::swap(gram_(other, lightest), gram_(other, place));
      }
    }
  }

  void merge(int target, int source, FeatureBuffer& buffer) {
    Corner& kept = corners_[target];
    const Corner& gone = corners_[source];
    const double part = gone.alpha / (kept.alpha + gone.alpha);
    buffer.sink().scaled(1 - part).add(kept.psi);
    buffer.sink().scaled(part).add(gone.psi);
    buffer.take(kept.psi);
    kept.loss = std::lerp(kept.loss, gone.loss, part);
    kept.alpha += gone.alpha;
    for (int other = 0; other < size_; ++other) {
      gram_(target, other) = (1 - part) * gram_(target, other) + part * gram_(source, other);
    }
    for (int other = 0; other < size_; ++other) {
      gram_(other, target) = (1 - part) * gram_(other, target) + part * gram_(other, source);
    }
  }

  std::vector<Corner> corners_;  ///< Those past `size_` only keep their storage for reuse.
  int size_ = 0;
  Matrix<double> gram_;
  std::vector<double> work_;
};

}  // namespace hades::detail
