// An example's dual state as feature vectors and their inner products. It suits any problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/detail/bytes_held.hpp>
#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/detail/prefetch.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/bcfw/prices.hpp>
#include <hades/learn/detail/simplex_solver.hpp>

namespace hades::detail {

template <std::semiregular Output>
struct FeatureCorner : Mass {
  SparseVector psi;
  /// Where a local search or a later run can start. A merged corner has that of its heavier part.
  Output output{};
};

/// A step solves the block's dual over all its corners. Past the capacity, corners without mass are
/// dropped and light ones merged into their mean, which is still a feasible point. With a capacity
/// of one the block is just that mean, and the step is the textbook line search.
template <std::semiregular Output>
class FeatureBlock : public CornerList<FeatureCorner<Output>> {
 public:
  using Corner = FeatureCorner<Output>;
  using CornerList<Corner>::corners;

  /// A decoded output before it joins the block.
  struct Candidate : Corner {
    std::vector<double> products;  ///< With each corner's psi, and last with its own.
  };

  /// All the mass starts on the truth, whose psi is zero.
  void start_at(const Output& truth) {
    Corner& corner = append();
    corner.alpha = 1;
    corner.output = truth;
  }

  void prefetch_corners() const { prefetch(gram_.values()); }

  void prune(auto& decoder, const Capacity& capacity) {
    while (exceeds(capacity)) {
      shrink(decoder.buffer);
    }
    // A corner keeps its storage for the next one, but a burst of them would stay for good.
    corners_.resize(std::min<std::size_t>(corners_.size(), size_ + 1));
  }

  void compute_hinges(const auto& decoder) {
    for (Corner& corner : corners()) {
      corner.hinge = corner.loss - corner.psi.dot(decoder.weights.data());
    }
  }

  [[nodiscard]] double work_of_reading() const {
    double work = 0;
    for (const Corner& corner : corners()) {
      work += reading_price(corner.psi);
    }
    return work;
  }

  /// Takes in the output that was just decoded.
  void assess(auto& decoder, Candidate& candidate) const {
    decoder.add_difference(decoder.buffer.sink());
    candidate.products.clear();
    for (const Corner& corner : corners()) {
      candidate.products.push_back(corner.psi.dot(decoder.buffer.data()));
    }
    decoder.buffer.take_for_keeping(candidate.psi);
    candidate.products.push_back(candidate.psi.squared_norm());
    candidate.loss = decoder.loss();
    candidate.hinge = candidate.loss - candidate.psi.dot(decoder.weights.data());
    std::swap(candidate.output, decoder.output);
  }

  void assess_truth(const auto& decoder, Candidate& candidate) const {
    candidate.output = decoder.example->truth;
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
    const double gap = candidate.hinge - this->mean_hinge();
    const double rounding = single_precision * (candidate.loss + std::abs(candidate.hinge));
    return {gap > rounding ? gap : 0, distance, 1};
  }

  [[nodiscard]] static const SparseVector& psi_of(const auto& /*decoder*/,
                                                  const Candidate& candidate) {
    return candidate.psi;
  }

  /// Returns the corner that holds the candidate's features.
  Corner& admit(Candidate& candidate) {
    if (const int held = find(candidate); held >= 0) {
      return corners_[held];
    }
    Corner& corner = append();
    static_cast<Mass&>(corner) = {.loss = candidate.loss, .hinge = candidate.hinge};
    std::swap(corner.psi, candidate.psi);
    if (corner.psi.values.capacity() > 2 * corner.psi.size() + spare_values) {
      corner.psi =
          SparseVector(corner.psi);  // The storage of a long vector would break the budget.
    }
    std::swap(corner.output, candidate.output);
    for (int other = 0; other < size_; ++other) {
      gram_(size_ - 1, other) = gram_(other, size_ - 1) = candidate.products[other];
    }
    return corner;
  }

  void plan(auto& decoder, double scale, Direction& direction) {
    direction.work = solve(scale, decoder.simplex);
    direction.loss = 0;
    direction.limit = std::numeric_limits<double>::infinity();
    for (const Corner& corner : corners()) {
      if (corner.change != 0) {
        decoder.buffer.sink().scaled(corner.change).add(corner.psi);
        direction.loss += corner.change * corner.loss;
        direction.work += reading_price(corner.psi);
      }
      if (corner.change < 0) {
        direction.limit = std::min(direction.limit, corner.alpha / -corner.change);
      }
    }
    direction.limit = std::min(direction.limit, longest_step);
    decoder.buffer.take(direction.features);
    direction.squared_norm = direction.features.squared_norm();
    direction.work += readings_per_step * reading_price(direction.features);
  }

  /// The outputs are saved only for a local search. Otherwise they need not be of a type that can
  /// be.
  template <class D>
  void visit_state(Archive& archive, const D& decoder) {
    // Each corner brings a row of the Gram matrix.
    const std::size_t entries = archive.length(std::size_t(size_) * size_, sizeof(double));
    if (archive.loading()) {
      this->resize(static_cast<int>(std::sqrt(entries)));
      gram_.assign(size_, size_);
    }
    for (int index = 0; index < size_; ++index) {
      Corner& corner = corners_[index];
      corner.visit_mass(archive);
      corner.psi.visit_state(archive, decoder.buffer.dimension());
      archive.elements(std::span(&gram_(index, 0), size_));
      if (archive.loading()) {
        corner.output = corners_.front().output;  // The truth, unless it is saved below.
      }
    }
    if constexpr (D::can_improve) {
      for (int index = 0; index < size_ && archive.version() > 1; ++index) {
        archive(corners_[index].output);
      }
    }
    this->check_distribution(archive);
  }

 private:
  using CornerList<Corner>::corners_;
  using CornerList<Corner>::size_;

  /// In units of the planned change. More would magnify its rounding, and it must sum to zero.
  static constexpr double longest_step = 16;
  static constexpr double single_precision = 1e-6;
  static constexpr std::size_t spare_values = 1024;  ///< Fewer are not worth a copy.

  [[nodiscard]] bool exceeds(const Capacity& capacity) const {
    if (size_ <= capacity.least_corners || size_ > capacity.most_corners) {
      return size_ > capacity.most_corners;
    }
    bool has_spare = false;
    for (const Corner& corner : corners()) {
      has_spare = has_spare || corner.alpha == 0;
    }
    return work_of_reading() > (has_spare ? capacity.spare_work : capacity.work) ||
           bytes() > capacity.bytes;
  }

  [[nodiscard]] double bytes() const {
    double bytes = sizeof(double) * gram_.values().size();
    for (const Corner& corner : corners()) {
      bytes += sizeof(double) * corner.psi.size() + sizeof(int) * corner.psi.singles.size() +
               bytes_held_by(corner.output);
    }
    return bytes;
  }

  /// The corner with the candidate's loss and, but for rounding, its features; or -1.
  [[nodiscard]] int find(const Candidate& candidate) const {
    constexpr double rounding = 1e-13;
    const double norm = candidate.products.back();
    for (int index = 0; index < size_; ++index) {
      const double distance = gram_(index, index) - 2 * candidate.products[index] + norm;
      const bool same_features =
          norm > 0 ? distance <= rounding * norm : corners_[index].psi.squared_norm() == 0;
      if (same_features && corners_[index].loss == candidate.loss) {
        return index;
      }
    }
    return -1;
  }

  /// Sets each corner's `change` to what takes alpha to the block's optimum, and returns the work.
  double solve(double scale, SimplexSolver& simplex) {
    simplex.alpha.resize(size_);
    simplex.gradient.resize(size_);
    for (int index = 0; index < size_; ++index) {
      simplex.alpha[index] = corners_[index].alpha;
      simplex.gradient[index] = corners_[index].hinge;
    }
    const double work = simplex.maximise(gram_, scale, this->gap());
    for (int index = 0; index < size_; ++index) {
      corners_[index].change = simplex.alpha[index] - corners_[index].alpha;
    }
    return work;
  }

  Corner& append() {
    if (size_ == gram_.rows()) {
      const int rows = size_ + 1 + size_ / 8;  // A large block is not copied for every corner.
      Matrix<double> larger(rows, rows);
      for (int row = 0; row < size_; ++row) {
        std::copy_n(&gram_(row, 0), size_, &larger(row, 0));
      }
      gram_ = std::move(larger);
    }
    return CornerList<Corner>::append();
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
    buffer.take_for_keeping(kept.psi);
    kept.loss = std::lerp(kept.loss, gone.loss, part);
    kept.alpha += gone.alpha;
    for (int other = 0; other < size_; ++other) {
      gram_(target, other) = (1 - part) * gram_(target, other) + part * gram_(source, other);
    }
    for (int other = 0; other < size_; ++other) {
      gram_(other, target) = (1 - part) * gram_(other, target) + part * gram_(other, source);
    }
  }

  Matrix<double> gram_;
};

}  // namespace hades::detail
