// The labels that a prediction may use.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>

namespace hades {

/// One row per part and one column per label; zero forbids. With no rows it forbids nothing.
using LabelMask = Matrix<std::uint8_t>;

namespace detail {

inline constexpr double forbidden_score = -std::numeric_limits<double>::infinity();

/// Gives each forbidden label the score minus infinity. Throws if that leaves a part no label.
inline void apply_mask(const LabelMask& allowed, Matrix<double>& scores) {
  if (allowed.rows() == 0) {
    return;
  }
  require(allowed.rows() == scores.rows() && allowed.columns() == scores.columns(), "the mask is ",
          allowed.rows(), " by ", allowed.columns(), ", expected ", scores.rows(), " by ",
          scores.columns());
  for (int part = 0; part < scores.rows(); ++part) {
    require(allowed.row(part).any(), "the mask allows no label for part ", part);
    for (int label = 0; label < scores.columns(); ++label) {
      if (allowed(part, label) == 0) {
        scores(part, label) = forbidden_score;
      }
    }
  }
}

/// The label with the highest score; the lowest one if several tie.
[[nodiscard]] inline int best_label(std::span<const double> scores) {
  int best = 0;
  double highest = scores[0];
  for (int label = 1; label < std::ssize(scores); ++label) {
    best = scores[label] > highest ? label : best;
    highest = scores[label] > highest ? scores[label] : highest;
  }
  return best;
}

}  // namespace detail

}  // namespace hades
