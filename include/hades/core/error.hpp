// The exceptions that the library throws, and a short way to word them.
#pragma once

#include <concepts>
#include <stdexcept>
#include <string>

#include <hades/core/detail/message.hpp>
#include <hades/core/detail/windows_macros.hpp>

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
  return detail::text_of({parts...});
}

template <class Exception = Error, class... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... parts) {
  detail::throw_message<Exception>({parts...});
}

/// Throws unless `condition` holds. The message is put together only then.
template <class Exception = Error, class... Parts>
[[gnu::always_inline]] inline void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    detail::throw_message<Exception>({parts...});
  }
}

namespace detail {

/// Throws the Error that is being handled again, with `place` in front of its message.
[[noreturn, gnu::cold, gnu::noinline]] inline void blame(Message place) {
  try {
    throw;
  } catch (const OptionError& error) {
    throw_message<OptionError>({text_of(place), ": ", error.what()});
  } catch (const Error& error) {
    throw_message<Error>({text_of(place), ": ", error.what()});
  }
}

/// Returns action(), with `place` in front of the message of whatever it objects to.
template <std::invocable Action>
decltype(auto) blaming(Action&& action, const auto&... place) {
  try {
    return action();
  } catch (const Error&) {
    blame({place...});
  }
}

}  // namespace detail

}  // namespace hades
