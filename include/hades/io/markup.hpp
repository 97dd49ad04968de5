// Users' text, made safe to write into HTML, SVG and CSV.
#pragma once

#include <string>
#include <string_view>

namespace hades {

/// Safe as element content and inside a quoted attribute.
[[nodiscard]] inline std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      escaped += byte;
    } else {
      escaped += "&#" + std::to_string(byte) + ';';
    }
  }
  return escaped;
}

/// A quoted CSV field. An apostrophe goes before text that a spreadsheet would run as a formula.
[[nodiscard]] inline std::string csv_text(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char byte : text) {
    field.append(byte == '"' ? 2 : 1, byte);
  }
  return field + '"';
}

}  // namespace hades
