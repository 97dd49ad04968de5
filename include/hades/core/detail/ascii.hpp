// Letter case for ASCII alone, whatever the locale. Other bytes pass through.
#pragma once

#include <string>
#include <string_view>

namespace hades::detail {

[[nodiscard]] constexpr char lower_case(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

[[nodiscard]] constexpr char upper_case(char byte) {
  return byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 'a' + 'A') : byte;
}

[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& byte : lowered) {
    byte = lower_case(byte);
  }
  return lowered;
}

}  // namespace hades::detail
