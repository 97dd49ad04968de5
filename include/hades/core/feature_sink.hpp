// Where a problem writes its features.
#pragma once

#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/core/sparse_vector.hpp>

namespace hades {

namespace detail {

class FeatureBuffer;

/// A buffer's sum, and the places that its sinks have written to, repeats included.
struct Footprint {
  std::vector<double> dense;
  std::vector<Run> runs;
  std::vector<int> singles;
  std::vector<double> listed;  ///< The singles' values, where a sink lists them in place of adding.
};

}  // namespace detail

/// Adds features to a vector that the caller owns. Indices may repeat and come in any order; one
/// outside the problem's dimension throws. Pass it by value.
class FeatureSink {
 public:
  /// A sink that adds straight into `dense`.
  explicit FeatureSink(std::span<double> dense)
      : dense_(dense.data()), dimension_(std::ssize(dense)) {}

  /// features[index] += value
  void add(Eigen::Index index, double value) const {
    check(index, 1);
    if (lists()) {
      footprint_->listed.push_back(scale_ * value);
    } else {
      dense_[index] += scale_ * value;
    }
    if (footprint_ != nullptr) {
      footprint_->singles.push_back(static_cast<int>(index));
    }
  }

  /// features[start + i] += run[i], for any Eigen vector expression.
  template <class Derived>
  void add(Eigen::Index start, const Eigen::MatrixBase<Derived>& run) const {
    // A fixed size is kept, or g++ warns of packets that are wider than a short vector.
    using Target = Eigen::Map<Eigen::Matrix<double, Derived::SizeAtCompileTime, 1>>;
    Target(place_run(start, run.size()), run.size()) += scale_ * run.template cast<double>();
  }

  /// features[offset + stride * entry.index] += entry.value, for each entry.
  void add(Eigen::Index offset, std::span<const SparseEntry> entries, int stride = 1) const {
    const double scale = scale_;
    const auto index_of = [&](SparseEntry entry) {
      return offset + Eigen::Index{stride} * entry.index;
    };
    int* written = footprint_ != nullptr ? extend(footprint_->singles, entries.size()) : nullptr;
    if (lists()) {
      double* listed = extend(footprint_->listed, entries.size());
      for (const SparseEntry entry : entries) {
        check(index_of(entry), 1);
        *written++ = static_cast<int>(index_of(entry));
        *listed++ = scale * entry.value;
      }
      return;
    }
    for (const SparseEntry entry : entries) {
      check(index_of(entry), 1);
      dense_[index_of(entry)] += scale * entry.value;
      if (written != nullptr) {
        *written++ = static_cast<int>(index_of(entry));
      }
    }
  }

  /// features += vector
  void add(const SparseVector& vector) const {
    require(vector.is_consistent(), "a sparse vector has ", vector.values.size(),
            " values, which is not the number of its indices");
    if (lists()) {
      const auto add_run = [this](int start, auto run) {
        detail::add_scaled(place_run(start, run.size()), scale_, run.data(), run.size());
      };
      vector.for_each(add_run, [this](int index, double value) { add(index, value); });
      return;
    }
    for (const detail::Run run : vector.runs) {
      check(run.start, run.length);
    }
    for (const int index : vector.singles) {
      check(index, 1);
    }
    vector.add_to(dense_, scale_);
    if (footprint_ != nullptr) {
      auto& runs = footprint_->runs;
      auto& singles = footprint_->singles;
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
  friend class detail::FeatureBuffer;

  FeatureSink(double* dense, int dimension, detail::Footprint& footprint)
      : dense_(dense), dimension_(dimension), footprint_(&footprint) {}

  [[nodiscard]] bool lists() const { return dense_ == nullptr && footprint_ != nullptr; }

  void check(Eigen::Index start, Eigen::Index length) const {
    if (start < 0 || start + length > dimension_) [[unlikely]] {
      fail("feature index ", start < 0 ? start : start + length - 1,
           " is outside the problem's dimension of ", dimension_);
    }
  }

  /// Notes a run, and returns where its values go.
  [[nodiscard]] double* place_run(Eigen::Index start, Eigen::Index length) const {
    check(start, length);
    if (footprint_ == nullptr) {
      return dense_ + start;
    }
    footprint_->runs.push_back({static_cast<int>(start), static_cast<int>(length)});
    if (start + length > std::ssize(footprint_->dense)) [[unlikely]] {
      footprint_->dense.resize(start + length);
    }
    return footprint_->dense.data() + start;
  }

  template <class Value>
  static Value* extend(std::vector<Value>& values, std::size_t count) {
    values.resize(values.size() + count);
    return values.data() + values.size() - count;
  }

  double* dense_;  ///< Null in a sink that lists its single entries.
  Eigen::Index dimension_;
  detail::Footprint* footprint_ = nullptr;
  double scale_ = 1;
};

}  // namespace hades
