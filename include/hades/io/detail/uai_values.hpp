// The energy of a value in a UAI table, which may lie beyond the range of double.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>

#include <hades/core/detail/numbers.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/io/text.hpp>

namespace hades::detail {

/// ln |x| for a well-formed decimal x other than 0, as ln 0.DIGITS + POWER ln 10. Not finite only
/// if the exponent itself is beyond double.
[[nodiscard]] inline double logarithm_of_decimal(std::string_view token) {
  const std::size_t exponent_at = token.find_first_of("eE");
  const std::string_view mantissa = token.substr(0, exponent_at);
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  const std::size_t leading = mantissa.find_first_of("123456789");
  double power = static_cast<double>(point) - static_cast<double>(leading);
  if (leading > point) {
    ++power;  // The point is no digit.
  }
  if (exponent_at != std::string_view::npos) {
    power += parse_number<double>(token.substr(exponent_at + 1))
                 .value_or(std::numeric_limits<double>::quiet_NaN());
  }
  std::string digits(mantissa.substr(leading));
  std::erase(digits, '.');
  return std::log(parse_number<double>("0." + digits).value_or(1)) + power * std::numbers::ln10;
}

/// -ln of a number of at least 0. Only 0 itself is forbidden, and not 1e-400.
[[nodiscard]] inline std::optional<double> energy_of_probability(std::string_view token) {
  const auto number = parse_wide_number<double>(token);
  if (!number || (number->is_in_range && !std::isfinite(number->value))) {
    return std::nullopt;
  }
  if (number->is_in_range && number->value == 0) {
    return forbidden<double>;
  }
  if (token.starts_with('-')) {
    return std::nullopt;
  }
  // A subnormal value has lost digits.
  const double logarithm =
      std::isnormal(number->value) ? std::log(number->value) : logarithm_of_decimal(token);
  return std::isfinite(logarithm) ? std::optional(-logarithm) : std::nullopt;
}

/// The negative of a finite number, or of -inf, which forbids.
[[nodiscard]] inline std::optional<double> energy_of_logarithm(std::string_view token) {
  const auto number = parse_wide_number<double>(token);
  if (!number) {
    return std::nullopt;
  }
  const bool is_usable = number->is_in_range
                             ? number->value < std::numeric_limits<double>::infinity()
                             : number->value == 0;
  return is_usable ? std::optional(-number->value) : std::nullopt;
}

}  // namespace hades::detail
