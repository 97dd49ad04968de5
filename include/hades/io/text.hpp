// Lines, tokens and numbers of a text file, with errors that name the file and the line.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <hades/core/detail/numbers.hpp>
#include <hades/core/error.hpp>
#include <hades/io/detail/tokens.hpp>
#include <hades/io/file.hpp>

namespace hades {

/// All of `token` as a finite number, whatever the locale. A leading '+' is allowed, and a number
/// too close to zero for its type is rounded.
template <class Number>
  requires std::is_arithmetic_v<Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view token) {
  return detail::parse_finite<Number>(token);
}

namespace detail {

/// A piece of a user's file as it goes into a one-line message: quoted, short and printable.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  return concatenate('\'', shown, text.size() > longest ? "...'" : "'");
}

/// What to add to a message about `token`, if it is a number with a decimal comma.
[[nodiscard]] inline std::string_view comma_advice(std::string_view token) {
  std::string pointed(token);
  std::ranges::replace(pointed, ',', '.');
  return pointed != token && parse_number<double>(pointed) ? "; write a decimal point, not a comma"
                                                           : "";
}

}  // namespace detail

/// Walks through the lines of a text. It takes LF, CRLF and CR, a UTF-8 byte-order mark and a
/// missing last newline. A regular file is read piece by piece, so its size costs no memory.
class TextReader {
 public:
  explicit TextReader(const std::filesystem::path& path) : name_(path.string()) {
    if (is_regular_file(detail::status_of(path)) && !detail::is_stream(path)) {
      file_ = detail::open_to_read(path);
      rewind();
    } else {
      text_ = read_file(path);
      require_text(text_);
    }
  }

  /// `name` stands for the text in messages, and `lines_before` adds to their line numbers.
  TextReader(std::string text, std::string name, long lines_before = 0)
      : text_(std::move(text)),
        name_(std::move(name)),
        lines_before_(lines_before),
        line_number_(lines_before) {
    require_text(text_);
  }

  /// The next line, without its ending. It is valid until the next call.
  std::optional<std::string_view> next_line() {
    if (position_ >= after_feed_ && !find_line_feed()) {
      return std::nullopt;
    }
    const std::string_view rest(text_.data() + position_, end_ - position_);
    const std::size_t lone_return = rest.find('\r');
    position_ = lone_return == std::string_view::npos ? after_feed_ : position_ + lone_return + 1;
    ++line_number_;
    return without_mark(rest.substr(0, lone_return));
  }

  /// Goes back to the first line.
  void rewind() {
    position_ = after_feed_ = 0;
    line_number_ = lines_before_;
    if (file_) {
      std::rewind(file_.get());
      text_.clear();
      unread_ = std::filesystem::file_size(name_);
    }
  }

  /// Goes back to where `line_number()` was `line`.
  void return_to(long line) {
    rewind();
    while (line_number_ < line && next_line()) {
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] long line_number() const { return line_number_; }

  /// An upper limit on what is still to come, for checking a declared size before allocating it.
  [[nodiscard]] std::size_t bytes_left() const { return text_.size() - position_ + unread_; }

  /// Throws "NAME:LINE: cause", for the line that was read last, if any.
  [[noreturn]] void fail(const auto&... cause) const {
    hades::fail(name_, line_number_ > 0 ? concatenate(':', line_number_) : "", ": ",
                concatenate(cause...));
  }

  /// `token` as a finite number; `what` names it in the error.
  template <class Number>
  [[nodiscard]] Number number(std::string_view token, std::string_view what) const {
    const std::optional<Number> value = parse_number<Number>(token);
    if (!value) {
      fail(what, " is ", token.empty() ? "missing" : detail::excerpt(token), ", expected ",
           std::is_integral_v<Number> ? "an integer within range" : "a finite number",
           detail::comma_advice(token));
    }
    return *value;
  }

 private:
  void require_text(std::string_view bytes) const {
    require(bytes.find('\0') == std::string_view::npos, name_,
            ": this is UTF-16, compressed or binary data; expected text such as UTF-8");
  }

  /// Files that were joined have a byte-order mark on later lines too. There, one that is a word
  /// by itself is kept.
  [[nodiscard]] std::string_view without_mark(std::string_view line) const {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    if (!line.starts_with(mark)) {
      return line;
    }
    const std::string_view rest = line.substr(mark.size());
    return line_number_ > 1 && !rest.empty() && detail::is_blank(rest.front()) ? line : rest;
  }

  /// Drops the lines that are done with, and reads on. False at the end of the file.
  bool read_piece() {
    constexpr std::size_t least = 1 << 16;
    text_.erase(0, std::exchange(position_, 0));
    const std::size_t count =
        detail::read_more(file_.get(), name_, std::max(least, text_.size()), text_);
    unread_ -= std::min(unread_, count);
    require_text(text_);
    return count > 0;
  }

  /// Marks out the text up to the next line feed. False if no text is left.
  bool find_line_feed() {
    std::size_t feed = text_.find('\n', position_);
    while (feed == std::string::npos && file_ && read_piece()) {
      feed = text_.find('\n');
    }
    end_ = std::min(feed, text_.size());
    after_feed_ = std::min(end_ + 1, text_.size());
    while (end_ > position_ && text_[end_ - 1] == '\r') {
      --end_;
    }
    return position_ < text_.size();
  }

  std::string text_;  ///< All of the text, or the piece of `file_` that is being read.
  std::string name_;
  detail::OpenFile file_;
  std::size_t unread_ = 0;
  std::size_t position_ = 0;
  std::size_t end_ = 0;  ///< Of the text before the next line feed and its carriage returns.
  std::size_t after_feed_ = 0;
  long lines_before_ = 0;
  long line_number_ = 0;
};

}  // namespace hades
