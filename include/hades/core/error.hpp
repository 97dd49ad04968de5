// The exceptions that the library throws, and a short way to word them.
#pragma once

#include <concepts>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

// Infinity means "forbidden" and "no bound" here, and tests for NaN guard every certificate.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "hades needs NaN and infinity: add -fno-finite-math-only after -ffast-math or -Ofast"
#endif

namespace hades {

/// Bad data, or a failed read or write. The message is one line that names the place and cause.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An option that is out of range or makes no sense beside the others.
struct OptionError : Error {
  using Error::Error;
};

/// The parts one after another, as a stream prints them in the classic locale.
template <class... Parts>
[[nodiscard]] std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class Exception = Error, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {
  throw Exception(concatenate(parts...));
}

/// Throws unless `condition` holds. The message is put together only then.
template <class Exception = Error, class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail<Exception>(parts...);
  }
}

namespace detail {

/// Returns action(), with `place` in front of the message of whatever it objects to.
template <std::invocable Action>
decltype(auto) blaming(Action&& action, const auto&... place) {
  try {
    return action();
  } catch (const OptionError& error) {
    fail<OptionError>(place..., ": ", error.what());
  } catch (const Error& error) {
    fail(place..., ": ", error.what());
  }
}

}  // namespace detail

}  // namespace hades
