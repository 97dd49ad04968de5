// One line of a class list, in the spellings of people, spreadsheets and annotation tools.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/legend.hpp>
#include <hades/io/text.hpp>

namespace hades::detail {

inline constexpr std::string_view digits = "0123456789";

/// Whether `word` is one of the `words`, which have blanks between them.
[[nodiscard]] constexpr bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (take_token(words) == word) {
      return true;
    }
  }
  return false;
}

[[nodiscard]] constexpr std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && text.front() == text.back() &&
                         (text.front() == '"' || text.front() == '\'');
  return is_quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

/// `text` without any of the `marks` at its ends.
[[nodiscard]] constexpr std::string_view stripped(std::string_view text, std::string_view marks) {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

/// What a line says. Whether a number after the name is an index only the whole list can tell.
struct ClassLine {
  long number = 0;  ///< In its file.
  std::optional<int> index{};
  std::string name{};
  std::optional<Rgb> colour{};
};

/// The words between blanks, commas and semicolons. An index is cut from the mark that follows it,
/// as in "1:sky".
[[nodiscard]] inline std::vector<std::string> class_fields(std::string line) {
  const std::size_t mark = line.find_first_not_of(digits);
  if (mark > 0 && mark != std::string::npos) {
    const bool is_decimal = line[mark] == '.' && line.find_first_of(digits, mark) == mark + 1;
    if (is_among({&line[mark], 1}, ": = | ) .") && !is_decimal) {
      line[mark] = ' ';
    }
  }
  std::ranges::replace_if(line, [](char byte) { return byte == ',' || byte == ';'; }, ' ');
  std::vector<std::string> fields;
  for (std::string_view rest = line; !trimmed(rest).empty();) {
    fields.emplace_back(take_token(rest));
  }
  return fields;
}

/// The number in a field, without the quotes or brackets around it.
[[nodiscard]] inline std::string_view numeral(std::string_view field) {
  return stripped(field, "\"'()[]:");
}

[[nodiscard]] inline bool is_numeric(std::string_view field) {
  return parse_number<double>(numeral(field)).has_value();
}

[[nodiscard]] inline int whole_number(std::string_view field, std::string_view what, int highest,
                                      const TextReader& reader) {
  std::string_view text = numeral(field);
  if (text.ends_with(".0")) {  // As a data frame writes it.
    text.remove_suffix(2);
  }
  const int value = reader.number<int>(text, what);
  if (value < 0 || value > highest) {
    reader.fail(what, " is ", value, ", expected 0 to ", highest);
  }
  return value;
}

[[nodiscard]] inline Rgb parse_colour(std::span<const std::string> fields,
                                      const TextReader& reader) {
  const auto channel = [&](int place, std::string_view what) {
    return static_cast<std::uint8_t>(whole_number(fields[place], what, 255, reader));
  };
  return {channel(0, "red"), channel(1, "green"), channel(2, "blue")};
}

/// "#rrggbb"
[[nodiscard]] inline std::optional<Rgb> parse_hex_colour(std::string_view field) {
  if (field.size() != 7 || !field.starts_with('#') ||
      field.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string_view::npos) {
    return std::nullopt;
  }
  Rgb colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    const char* pair = &field[1 + 2 * channel];
    std::from_chars(pair, pair + 2, colour[channel], 16);
  }
  return colour;
}

/// Removes the colour from `fields`. After the name, it takes any further columns with it.
[[nodiscard]] inline std::optional<Rgb> take_colour(std::vector<std::string>& fields,
                                                    const TextReader& reader) {
  constexpr int channels = 3;
  if (const auto colour = parse_hex_colour(unquoted(fields.back())); colour && fields.size() > 1) {
    fields.pop_back();
    return colour;
  }
  const auto name = std::ranges::find_if_not(fields, is_numeric);
  const auto numbers_before = name - fields.begin();
  const bool comes_first = name != fields.end() && numbers_before >= channels;
  if (comes_first && numbers_before > channels + 1) {
    reader.fail("there are ", numbers_before, " numbers before the name; expected INDEX NAME");
  }
  const auto is_a_number = [](const std::string& field, bool) { return is_numeric(field); };
  const auto numbers_after = std::search_n(name, fields.end(), channels, true, is_a_number);
  fields.erase(std::find_if_not(numbers_after, fields.end(), is_numeric), fields.end());
  const int least_fields = numbers_before > 0 ? channels + 1 : channels;
  const bool comes_last =
      std::ssize(fields) >= least_fields && std::all_of(fields.end() - 2, fields.end(), is_numeric);
  if (!comes_first && !comes_last) {
    return std::nullopt;
  }
  const auto end = comes_first ? name : fields.end();
  const Rgb colour = parse_colour({end - channels, end}, reader);
  fields.erase(end - channels, end);
  return colour;
}

/// CVAT's "NAME:RED,GREEN,BLUE:PARTS:ACTIONS", in which all but the name may be empty.
[[nodiscard]] inline std::optional<ClassLine> parse_cvat_line(std::string_view text,
                                                              const TextReader& reader) {
  std::vector<std::string_view> parts;
  for_each_field(text, ':', [&](std::string_view part) { parts.push_back(trimmed(part)); });
  if (parts.size() < 2 || parts.size() > 4 || parts[0].empty()) {
    return std::nullopt;
  }
  const std::vector<std::string> colour = class_fields(std::string(parts[1]));
  const bool has_colour = colour.size() == 3 && std::ranges::all_of(colour, is_numeric);
  const bool is_plain_line =
      parts.size() < 4 && (!has_colour || is_numeric(class_fields(std::string(text)).front()));
  if (is_plain_line || (!has_colour && !colour.empty())) {
    return std::nullopt;
  }
  return ClassLine{reader.line_number(), std::nullopt, std::string(unquoted(parts[0])),
                   has_colour ? std::optional(parse_colour(colour, reader)) : std::nullopt};
}

/// "[INDEX] NAME [COLOUR]", "[INDEX] COLOUR NAME" or CVAT's form. `text` has at least one field.
[[nodiscard]] inline ClassLine parse_class_line(std::string_view text, const TextReader& reader) {
  if (std::optional<ClassLine> line = parse_cvat_line(text, reader)) {
    return *line;
  }
  std::vector<std::string> fields = class_fields(std::string(text));
  ClassLine line{.number = reader.line_number(), .colour = take_colour(fields, reader)};
  if (fields.size() > 1 && is_numeric(fields.front())) {
    line.index = whole_number(fields.front(), "the class index", wide_void_index, reader);
    fields.erase(fields.begin());
  }
  if (fields.size() > 1 && is_among(fields.front(), "- : = | -> =>")) {
    fields.erase(fields.begin());
  }
  for (const std::string& field : fields) {
    line.name.append(line.name.empty() ? "" : " ").append(field);
  }
  line.name = std::string(unquoted(line.name));
  if (line.name.empty() || (line.colour && !line.index && is_numeric(line.name))) {
    reader.fail("the class has no name; expected INDEX NAME [RED GREEN BLUE]");
  }
  return line;
}

/// The line with the number at the end of its name as its index: "sky 1", "sky: 1" or "sky=1".
[[nodiscard]] inline std::optional<ClassLine> with_index_last(ClassLine line) {
  const std::size_t mark = line.name.find_last_of(" :=|");
  if (line.index || mark == std::string::npos) {
    return std::nullopt;
  }
  const std::string_view text = line.name;
  line.index = parse_number<int>(unquoted(text.substr(mark + 1)));
  line.name = std::string(stripped(text.substr(0, mark), " :=|->\"'"));
  return line.index >= 0 && !line.name.empty() ? std::optional(line) : std::nullopt;
}

}  // namespace hades::detail
