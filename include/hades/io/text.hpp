// Lines, tokens and numbers of a text file, with errors that name the file and the line.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <hades/core/error.hpp>
#include <hades/io/file.hpp>

namespace hades {

[[nodiscard]] constexpr bool is_blank(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

[[nodiscard]] constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

/// Removes the first token from `text` and returns it; empty when there is none. Tokens are bytes
/// between ASCII white space, so any ASCII-compatible encoding passes through.
constexpr std::string_view take_token(std::string_view& text) {
  const auto* first = std::ranges::find_if_not(text, is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

/// All of `token` as a finite number, whatever the locale. A leading '+' is allowed.
template <class Number>
  requires std::is_arithmetic_v<Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view token) {
  if (token.starts_with('+') && !token.starts_with("+-")) {
    token.remove_prefix(1);
  }
  Number value{};
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  if (error != std::errc{} || end != token.data() + token.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

/// A piece of a user's file as it goes into a one-line message: quoted, short and printable.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  return concatenate('\'', shown, text.size() > longest ? "...'" : "'");
}

/// Walks through the lines of a text. It takes LF, CRLF and CR, a UTF-8 byte-order mark and a
/// missing last newline. The views that it hands out live as long as it does.
class TextReader {
 public:
  explicit TextReader(const std::filesystem::path& path)
      : TextReader(read_file(path), path.string()) {}

  /// `name` stands for the text in messages.
  TextReader(std::string text, std::string name) : text_(std::move(text)), name_(std::move(name)) {
    require(text_.find('\0') == std::string::npos, name_,
            ": this is UTF-16 or binary data; expected text such as UTF-8");
    if (text_.starts_with("\xEF\xBB\xBF")) {
      position_ = 3;
    }
    line_end_ = text_.find('\n') == std::string::npos ? '\r' : '\n';
  }

  /// The next line, without its ending.
  std::optional<std::string_view> next_line() {
    if (position_ >= text_.size()) {
      return std::nullopt;
    }
    const std::size_t end = std::min(text_.find(line_end_, position_), text_.size());
    std::string_view line(&text_[position_], end - position_);
    position_ = end + 1;
    ++line_number_;
    while (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
    return line;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] long line_number() const { return line_number_; }

  /// An upper limit on what is still to come, for checking a declared size before allocating it.
  [[nodiscard]] std::size_t bytes_left() const {
    return text_.size() - std::min(position_, text_.size());
  }

  /// Throws "NAME:LINE: cause", for the line that was read last.
  [[noreturn]] void fail(const auto&... cause) const {
    hades::fail(name_, ':', line_number_, ": ", concatenate(cause...));
  }

  /// `token` as a finite number; `what` names it in the error.
  template <class Number>
  [[nodiscard]] Number number(std::string_view token, std::string_view what) const {
    const std::optional<Number> value = parse_number<Number>(token);
    if (!value) {
      fail(what, " is ", token.empty() ? "missing" : excerpt(token), ", expected ",
           std::is_integral_v<Number> ? "an integer within range" : "a finite number");
    }
    return *value;
  }

 private:
  std::string text_;
  std::string name_;
  std::size_t position_ = 0;
  long line_number_ = 0;
  char line_end_ = '\n';
};

}  // namespace hades
