// The limits and checks that the models share.
#pragma once

#include <cmath>
#include <limits>
#include <span>

#include <hades/core/error.hpp>
#include <hades/core/sparse_vector.hpp>

namespace hades::detail {

/// The most labels that a model may have.
inline constexpr int max_classes = 1 << 20;

inline void validate_label(int label, int labels) {
  require(label >= 0 && label < labels, "label ", label, " is outside 0..", labels - 1);
}

inline void validate_entries(std::span<const SparseEntry> entries, int features) {
  for (const SparseEntry entry : entries) {
    require(entry.index >= 0 && entry.index < features, "sparse feature ", entry.index,
            " is outside the model's ", features, " features");
    require(std::isfinite(entry.value), "sparse feature ", entry.index, " is ", entry.value,
            ", expected a finite number");
  }
}

/// Features are checked as they come in. Checking the scores, and not each weight, keeps the cost
/// of a prediction to that of its features.
inline void validate_scores(std::span<const double> scores) {
  require(ConstVectorView<double>(scores.data(), std::ssize(scores)).allFinite(),
          "a score is not finite; is a weight NaN or infinite?");
}

/// Throws unless a model of `count` weights can be indexed by an int.
inline int checked_weight_count(double count) {
  require(count <= std::numeric_limits<int>::max(), "the model would have ", count,
          " weights; the limit is ", std::numeric_limits<int>::max());
  return static_cast<int>(count);
}

}  // namespace hades::detail
