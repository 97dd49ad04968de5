// A sparse vector made of dense runs and single entries: the form in which learners keep features.
#pragma once

#include <cstddef>
#include <vector>

#include <hades/core/matrix.hpp>

namespace hades {

/// One non-zero of a sparse input.
struct SparseEntry {
  int index = 0;
  float value = 1;

  bool operator==(const SparseEntry&) const = default;
};

/// The indices start, start + 1, ..., start + length - 1.
struct Run {
  int start = 0;
  int length = 0;

  [[nodiscard]] int end() const { return start + length; }
  bool operator==(const Run&) const = default;
};

/// No index occurs twice. `FeatureBuffer::take` makes these.
struct SparseVector {
  std::vector<Run> runs;
  std::vector<int> singles;
  std::vector<double> values;  ///< Those of the runs in order, then those of the singles.

  /// Calls on_run(start, values as an Eigen view) and on_single(index, value).
  void for_each(auto&& on_run, auto&& on_single) const {
    const double* value = values.data();
    for (const Run run : runs) {
      on_run(run.start, ConstVectorView<double>(value, run.length));
      value += run.length;
    }
    for (const int index : singles) {
      on_single(index, *value++);
    }
  }

  [[nodiscard]] double dot(const double* dense) const {
    double sum = 0;
    for_each([&](int start,
                 auto run) { sum += run.dot(ConstVectorView<double>(dense + start, run.size())); },
             [&](int index, double value) { sum += value * dense[index]; });
    return sum;
  }

  /// dense += scale * this
  void add_to(double* dense, double scale) const {
    for_each(
        [=](int start, auto run) { VectorView<double>(dense + start, run.size()) += scale * run; },
        [=](int index, double value) { dense[index] += scale * value; });
  }

  [[nodiscard]] double squared_norm() const { return view(values).squaredNorm(); }
  [[nodiscard]] std::size_t size() const { return values.size(); }

  void clear() {
    runs.clear();
    singles.clear();
    values.clear();
  }

  bool operator==(const SparseVector&) const = default;
};

}  // namespace hades
