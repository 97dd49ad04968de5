// Threaded loops over long vectors. The ranges are fixed, so sums do not depend on the executor.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include <hades/core/detail/function_ref.hpp>
#include <hades/core/executor.hpp>
#include <hades/core/matrix.hpp>

namespace hades::detail {

struct IndexRange {
  int start = 0;
  int length = 0;

  /// This part of `values`, as an Eigen array.
  template <class Scalar>
  auto operator()(AlignedVector<Scalar>& values) const {
    return Eigen::ArrayX<Scalar>::Map(values.data() + start, length);
  }
  template <class Scalar>
  auto operator()(const AlignedVector<Scalar>& values) const {
    return Eigen::ArrayX<Scalar>::Map(values.data() + start, length);
  }
};

class IndexRanges {
 public:
  /// `executor` must outlive this.
  template <Executor E>
  IndexRanges(int size, const E& executor)
      : size_(size),
        for_each_([&executor](int count, const Task& task) { executor.for_each(count, task); }) {}

  [[nodiscard]] int size() const { return size_; }

  void for_each(std::invocable<IndexRange> auto&& action) const {
    const auto task = [&](int index, int /*worker*/) {
      const int start = index * range_length;
      action(IndexRange{start, std::min(range_length, size_ - start)});
    };
    for_each_(count(), task);
  }

  [[nodiscard]] double sum(std::invocable<IndexRange> auto&& term) const {
    terms_.resize(count());
    for_each([&](IndexRange part) { terms_[part.start / range_length] = term(part); });
    return std::accumulate(terms_.begin(), terms_.end(), 0.0);
  }

 private:
  using Task = FunctionRef<void(int index, int worker)>;
  static constexpr int range_length = 16384;

  [[nodiscard]] int count() const { return size_ == 0 ? 0 : (size_ - 1) / range_length + 1; }

  int size_;
  std::function<void(int count, const Task&)> for_each_;
  mutable std::vector<double> terms_;
};

}  // namespace hades::detail
