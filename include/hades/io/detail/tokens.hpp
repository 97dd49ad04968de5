// Blanks, tokens and fields in a line of text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace hades::detail {

[[nodiscard]] constexpr bool is_blank(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

[[nodiscard]] constexpr bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

[[nodiscard]] constexpr bool is_lower_case(char byte) {
  return byte >= 'a' && byte <= 'z';
}

[[nodiscard]] constexpr std::string_view without_trailing_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

[[nodiscard]] constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  return without_trailing_blanks(text);
}

/// Removes the first token from `text` and returns it; empty when there is none. Tokens are bytes
/// between ASCII white space, so any ASCII-compatible encoding passes through.
constexpr std::string_view take_token(std::string_view& text) {
  const auto first = std::ranges::find_if_not(text, is_blank);
  const auto last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

/// Calls visit(field) for each piece of `text` between separators, empty ones included.
void for_each_field(std::string_view text, char separator, auto&& visit) {
  for (std::size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    visit(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  visit(text);
}

}  // namespace hades::detail
