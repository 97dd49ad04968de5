// Numbers from text: correctly rounded, whatever the locale and the standard library.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <hades/core/detail/ascii.hpp>
#include <hades/core/detail/windows_macros.hpp>

namespace hades::detail {

/// A number that may lie beyond the range of its type.
template <std::floating_point Real>
struct WideNumber {
  Real value = 0;           ///< The nearest one, which may be infinite.
  bool is_in_range = true;  ///< False if it overflowed, or was rounded to 0.
};

/// Removes the digits that `text` begins with, and returns them.
constexpr std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Removes the first character of `text` if it is one of `choices`, and says whether it did.
constexpr bool take_one_of(std::string_view& text, std::string_view choices) {
  const bool is_there = text.find_first_of(choices) == 0;
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

/// The power of ten that an ending such as "e-3" stands for, which is 0 for an empty one.
[[nodiscard]] constexpr std::optional<std::int64_t> parse_exponent(std::string_view text) {
  if (text.empty()) {
    return 0;
  }
  if (!take_one_of(text, "eE")) {
    return std::nullopt;
  }
  const bool is_negative = text.starts_with('-');
  take_one_of(text, "+-");
  const std::string_view digits = take_digits(text);
  if (digits.empty() || !text.empty()) {
    return std::nullopt;
  }
  // No text has enough digits to bring such a power back into range.
  constexpr std::int64_t beyond_all_types = std::numeric_limits<std::int64_t>::max() / 100;
  std::int64_t power = 0;
  for (const char digit : digits) {
    power = std::min(10 * power + (digit - '0'), beyond_all_types);
  }
  return is_negative ? -power : power;
}

template <std::floating_point Real>
[[nodiscard]] Real rounded_by_c_library(const std::string& text) {
  if constexpr (std::same_as<Real, float>) {
    return std::strtof(text.c_str(), nullptr);
  } else if constexpr (std::same_as<Real, double>) {
    return std::strtod(text.c_str(), nullptr);
  } else {
    return std::strtold(text.c_str(), nullptr);
  }
}

/// Reads what `from_chars` reads. `strtod` takes its decimal point from the global locale, so it is
/// given none: 1.25e3 reaches it as 125e1.
template <std::floating_point Real>
[[nodiscard]] std::optional<WideNumber<Real>> parse_with_strtod(std::string_view token) {
  std::string plain = take_one_of(token, "-") ? "-" : "";
  const std::string_view whole = take_digits(token);
  const bool has_point = take_one_of(token, ".");
  const std::string_view fraction = take_digits(token);
  if (whole.empty() && fraction.empty()) {
    const std::string word = lower_case(token);
    if (has_point || (word != "inf" && word != "infinity" && word != "nan")) {
      return std::nullopt;
    }
    return WideNumber<Real>{rounded_by_c_library<Real>(plain.append(word))};
  }
  const std::optional<std::int64_t> power = parse_exponent(token);
  if (!power) {
    return std::nullopt;
  }
  plain.append(whole).append(fraction);
  const bool is_zero = plain.find_first_of("123456789") == std::string::npos;
  plain.append("e").append(std::to_string(*power - std::ssize(fraction)));
  const Real value = rounded_by_c_library<Real>(plain);
  return WideNumber<Real>{value, std::isfinite(value) && (value != 0 || is_zero)};
}

#ifdef __cpp_lib_to_chars
inline constexpr bool from_chars_reads_reals = true;
#else
inline constexpr bool from_chars_reads_reals = false;  // As in libc++.
#endif

/// `from_chars` takes no leading '+'.
[[nodiscard]] constexpr std::string_view without_plus(std::string_view token) {
  if (token.starts_with('+') && !token.starts_with("+-")) {
    token.remove_prefix(1);
  }
  return token;
}

/// All of `token` as a decimal number of any size, or as "inf" or "nan".
template <std::floating_point Real>
[[nodiscard]] std::optional<WideNumber<Real>> parse_wide_number(std::string_view token) {
  token = without_plus(token);
  if constexpr (from_chars_reads_reals) {
    Real value = 0;
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
    if (error == std::errc::invalid_argument || end != token.data() + token.size()) {
      return std::nullopt;
    }
    if (error == std::errc{}) [[likely]] {
      return WideNumber<Real>{value};
    }
  }
  // Also for a number that is out of range, since `from_chars` does not say at which end.
  return parse_with_strtod<Real>(token);
}

/// All of `token` as a finite number. One too close to zero for its type is rounded.
template <std::floating_point Real>
[[nodiscard]] std::optional<Real> parse_finite(std::string_view token) {
  const auto number = parse_wide_number<Real>(token);
  return number && std::isfinite(number->value) ? std::optional(number->value) : std::nullopt;
}

template <std::integral Integer>
[[nodiscard]] std::optional<Integer> parse_finite(std::string_view token) {
  token = without_plus(token);
  Integer value = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  if (error != std::errc{} || end != token.data() + token.size()) {
    return std::nullopt;
  }
  return value;
}

}  // namespace hades::detail
