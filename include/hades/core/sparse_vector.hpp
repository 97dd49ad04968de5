// A sparse vector made of dense runs and single entries: the form in which learners keep features.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/detail/dense_kernels.hpp>
#include <hades/core/matrix.hpp>

namespace hades {

/// One non-zero of a sparse input.
struct SparseEntry {
  int index = 0;
  float value = 1;

  bool operator==(const SparseEntry&) const = default;
};

namespace detail {

/// The indices start, start + 1, ..., start + length - 1.
struct Run {
  int start = 0;
  int length = 0;

  [[nodiscard]] int end() const { return start + length; }
  bool operator==(const Run&) const = default;
};

}  // namespace detail

/// No index occurs twice. `FeatureBuffer::take` makes these.
struct SparseVector {
  std::vector<detail::Run> runs;
  std::vector<int> singles;
  std::vector<double> values;  ///< Those of the runs in order, then those of the singles.

  /// Calls on_run(start, values as an Eigen view) and on_single(index, value).
  void for_each(auto&& on_run, auto&& on_single) const {
    const double* value = values.data();
    for (const detail::Run run : runs) {
      on_run(run.start, ConstVectorView<double>(value, run.length));
      value += run.length;
    }
    for (const int index : singles) {
      on_single(index, *value++);
    }
  }

  [[nodiscard]] double dot(const double* dense) const {
    std::array<double, 4> sums{};  // Four sums, so that no addition waits for the one before.
    const double* value = values.data();
    for (const detail::Run run : runs) {
      sums[0] += detail::dot(value, dense + run.start, run.length);
      value += run.length;
    }
    std::size_t entry = 0;
    for (; entry + sums.size() <= singles.size(); entry += sums.size()) {
      for (std::size_t lane = 0; lane < sums.size(); ++lane) {
        sums[lane] += value[entry + lane] * dense[singles[entry + lane]];
      }
    }
    for (; entry < singles.size(); ++entry) {
      sums[0] += value[entry] * dense[singles[entry]];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  /// dense += scale * this
  void add_to(double* dense, double scale) const {
    for_each([=](int start,
                 auto run) { detail::add_scaled(dense + start, scale, run.data(), run.size()); },
             [=](int index, double value) { dense[index] += scale * value; });
  }

  [[nodiscard]] double squared_norm() const { return detail::squared_norm(values); }
  [[nodiscard]] std::size_t size() const { return values.size(); }

  /// Whether there is one value per index.
  [[nodiscard]] bool is_consistent() const {
    std::size_t count = singles.size();
    for (const detail::Run run : runs) {
      if (run.length < 0) {
        return false;
      }
      count += run.length;
    }
    return count == values.size();
  }

  void clear() {
    runs.clear();
    singles.clear();
    values.clear();
  }

  void visit_state(Archive& archive, int dimension) {
    archive(runs, singles, values);
    if (archive.loading()) {
      for (const detail::Run run : runs) {
        archive.check(run.start >= 0 && run.length >= 0 && run.length <= dimension - run.start,
                      "a run of features");
      }
      for (const int index : singles) {
        archive.check(index >= 0 && index < dimension, "a feature index");
      }
      archive.check(is_consistent(), "a number of features");
    }
  }

  bool operator==(const SparseVector&) const = default;
};

}  // namespace hades
