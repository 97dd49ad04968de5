// What rounding means for a bound: when it has reached the energy, and when it cannot be trusted.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

namespace hades::detail {

/// Whether `bound` reaches `energy` but for the rounding of `Scalar`, so that searching is over.
template <std::floating_point Scalar>
[[nodiscard]] bool closes_gap(double bound, double energy) {
  constexpr double rounding = std::same_as<Scalar, float> ? 1e-7 : 1e-12;
  return bound >= energy || energy - bound < rounding * std::abs(energy);
}

/// A lower bound was summed from terms whose absolute values add up to `magnitude`. Where huge ones
/// cancelled, as they do if 1e9 stands in for `forbidden`, this takes their rounding off it.
template <std::floating_point Scalar>
[[nodiscard]] double after_cancellation(double bound, double magnitude) {
  constexpr double epsilon = std::numeric_limits<Scalar>::epsilon();
  const double error = 4 * epsilon * magnitude;
  return error <= std::sqrt(epsilon) * std::max(std::abs(bound), 1.0) ? bound : bound - error;
}

}  // namespace hades::detail
