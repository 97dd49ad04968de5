// Lays out the labels of a file's tokens so that line n of the output belongs to line n of the
// file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hades::detail {

enum class LineRole : std::uint8_t { token, document_start, other };

/// `labels` has a line for each token. A line without a token gets an empty one, except that
/// `-DOCSTART-` gets the O that the CoNLL scorer expects there.
[[nodiscard]] inline std::string line_for_line(std::string_view labels,
                                               std::span<const LineRole> roles) {
  std::string text;
  text.reserve(labels.size() + roles.size());
  for (const LineRole role : roles) {
    if (role == LineRole::token) {
      const std::size_t length = labels.find('\n') + 1;
      text += labels.substr(0, length);
      labels.remove_prefix(length);
    } else {
      text += role == LineRole::document_start ? "O\n" : "\n";
    }
  }
  return text;
}

}  // namespace hades::detail
