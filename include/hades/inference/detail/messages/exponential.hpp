// The exponential that turns energies into probabilities, with the range in which that loses
// nothing.
#pragma once

#include <concepts>

namespace hades::detail {

/// exp(-x) for x below this outweighs, by more than all digits, whatever `exp_or_zero` drops.
template <std::floating_point Scalar>
inline constexpr Scalar safe_exponent = std::same_as<Scalar, float> ? 55 : 650;

/// exp of an Eigen array, but exactly zero where Eigen's would near the slow subnormal numbers.
template <class Array>
[[nodiscard]] auto exp_or_zero(const Array& exponents) {
  using Scalar = typename Array::Scalar;
  constexpr bool single = std::same_as<Scalar, float>;
  constexpr auto least_exponent = static_cast<Scalar>(single ? -80 : -700);
  constexpr auto just_above_its_exp = static_cast<Scalar>(single ? 2e-35 : 1e-304);
  return (exponents.max(least_exponent).exp() - just_above_its_exp).max(Scalar{0});
}

}  // namespace hades::detail
