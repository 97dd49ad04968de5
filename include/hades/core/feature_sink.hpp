// Where a problem writes its features, and the buffer in which a learner collects them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/core/sparse_vector.hpp>

namespace hades {

namespace detail {

/// The places that a sink has written to, repeats included.
struct Footprint {
  std::vector<Run> runs;
  std::vector<int> singles;
};

}  // namespace detail

/// Adds features to a vector that the caller owns. Indices may repeat and come in any order; one
/// outside the problem's dimension throws. Pass it by value.
class FeatureSink {
 public:
  /// A sink that adds straight into `dense`.
  explicit FeatureSink(std::span<double> dense, detail::Footprint* footprint = nullptr)
      : dense_(dense), footprint_(footprint) {}

  /// features[index] += value
  void add(Eigen::Index index, double value) const {
    check(index, 1);
    dense_[index] += scale_ * value;
    if (footprint_ != nullptr) {
      footprint_->singles.push_back(static_cast<int>(index));
    }
  }

  /// features[start + i] += run[i], for any Eigen vector expression.
  template <class Derived>
  void add(Eigen::Index start, const Eigen::MatrixBase<Derived>& run) const {
    check(start, run.size());
    // A fixed size is kept, or g++ warns of packets that are wider than a short vector.
    using Target = Eigen::Map<Eigen::Matrix<double, Derived::SizeAtCompileTime, 1>>;
    Target(dense_.data() + start, run.size()) += scale_ * run.template cast<double>();
    if (footprint_ != nullptr) {
      footprint_->runs.push_back({static_cast<int>(start), static_cast<int>(run.size())});
    }
  }

  /// features[offset + stride * entry.index] += entry.value, for each entry.
  void add(Eigen::Index offset, std::span<const SparseEntry> entries, int stride = 1) const {
    int* written = nullptr;
    if (footprint_ != nullptr) {
      footprint_->singles.resize(footprint_->singles.size() + entries.size());
      written = footprint_->singles.data() + footprint_->singles.size() - entries.size();
    }
    const double scale = scale_;
    for (const SparseEntry entry : entries) {
      const Eigen::Index index = offset + Eigen::Index{stride} * entry.index;
      check(index, 1);
      dense_[index] += scale * entry.value;
      if (written != nullptr) {
        *written++ = static_cast<int>(index);
      }
    }
  }

  /// features += vector
  void add(const SparseVector& vector) const {
    vector.add_to(dense_.data(), scale_);
    if (footprint_ != nullptr) {
      auto& [runs, singles] = *footprint_;
      runs.insert(runs.end(), vector.runs.begin(), vector.runs.end());
      singles.insert(singles.end(), vector.singles.begin(), vector.singles.end());
    }
  }

  /// A sink into the same vector that multiplies what it is given by `factor`.
  [[nodiscard]] FeatureSink scaled(double factor) const {
    FeatureSink sink = *this;
    sink.scale_ *= factor;
    return sink;
  }

 private:
  void check(Eigen::Index start, Eigen::Index length) const {
    if (start < 0 || start + length > std::ssize(dense_)) [[unlikely]] {
      fail("feature index ", start < 0 ? start : start + length - 1,
           " is outside the problem's dimension of ", dense_.size());
    }
  }

  std::span<double> dense_;
  detail::Footprint* footprint_;
  double scale_ = 1;
};

/// Sums features in time that depends on how many are written, never on the dimension.
class FeatureBuffer {
 public:
  explicit FeatureBuffer(int dimension) : dimension_(dimension) {}

  /// The storage is made on first use, so an idle thread's buffer takes no memory.
  [[nodiscard]] FeatureSink sink() {
    dense_.resize(dimension_);
    return FeatureSink(dense_, &footprint_);
  }

  [[nodiscard]] int dimension() const { return dimension_; }

  /// The sum so far, over the whole dimension.
  [[nodiscard]] const double* data() const { return dense_.data(); }

  /// Moves the sum into `vector` and leaves the buffer at zero.
  void take(SparseVector& vector) {
    vector.clear();
    take_runs(vector);
    take_singles(vector);
  }

 private:
  void take_runs(SparseVector& vector) {
    std::ranges::sort(footprint_.runs, {}, &Run::start);
    for (const Run run : footprint_.runs) {
      if (vector.runs.empty() || run.start > vector.runs.back().end()) {
        vector.runs.push_back(run);
      } else {
        Run& last = vector.runs.back();
        last.length = std::max(last.end(), run.end()) - last.start;
      }
    }
    for (const Run run : vector.runs) {
      const auto first = dense_.begin() + run.start;
      vector.values.insert(vector.values.end(), first, first + run.length);
      std::fill_n(first, run.length, 0.0);
    }
    footprint_.runs.clear();
  }

  /// An index that was already taken reads as zero, so skipping zeros also skips repeats.
  void take_singles(SparseVector& vector) {
    const std::size_t run_values = vector.values.size();
    vector.values.resize(run_values + footprint_.singles.size());
    double* values = vector.values.data() + run_values;
    std::size_t kept = 0;
    for (const int index : footprint_.singles) {
      const double value = dense_[index];
      dense_[index] = 0;
      values[kept] = value;
      footprint_.singles[kept] = index;
      kept += value != 0 ? 1 : 0;
    }
    vector.values.resize(run_values + kept);
    vector.singles.assign(footprint_.singles.data(), footprint_.singles.data() + kept);
    footprint_.singles.clear();
  }

  int dimension_;
  std::vector<double> dense_;
  detail::Footprint footprint_;
};

}  // namespace hades
