// Users' text, made safe to write into HTML and SVG, and the frame of a report page.
#pragma once

#include <string>
#include <string_view>

#include <hades/core/error.hpp>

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

namespace detail {

/// By this a report is told from a page of the user's.
inline constexpr std::string_view page_opening = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="generator" content="hades">)";

/// A self-contained page around `body`, which is HTML. `style` adds to the shared style sheet.
[[nodiscard]] inline std::string html_page(std::string_view title, std::string_view body,
                                           std::string_view style = {}) {
  return concatenate(page_opening, "<title>", html_text(title), R"(</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 70em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse }
.scores td, .scores th { padding: .1em .8em; text-align: right; border-bottom: 1px solid #ddd }
.scores th:first-child { text-align: left }
.row { display: flex; flex-wrap: wrap; gap: 1.5em 2.5em }
)",
                     style, "</style>\n<h1>", html_text(title), "</h1>\n", body);
}

}  // namespace detail

}  // namespace hades
