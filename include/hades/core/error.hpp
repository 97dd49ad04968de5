// The exceptions that the library throws, and a short way to word them.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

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

}  // namespace hades
