// The classes of a segmentation data set, and the file classes.txt that lists them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/text.hpp>
#include <hades/vision/image.hpp>

namespace hades {

/// The index that marks an unlabelled pixel. Classes have lower ones.
inline constexpr int void_index = 255;

/// Entry `index` of the PASCAL VOC palette, which deals its bits out to the channels' high bits.
[[nodiscard]] constexpr Rgb voc_colour(int index) {
  Rgb colour{};
  for (int bit = 0; bit < 8; ++bit) {
    colour[bit % 3] |= (index >> bit & 1) << (7 - bit / 3);
  }
  return colour;
}

struct LegendEntry {
  int index = 0;  ///< The class's number in label images.
  std::string name{};
  std::optional<Rgb> colour{};

  /// The colour in which the class is drawn.
  [[nodiscard]] Rgb shown_colour() const { return colour.value_or(voc_colour(index)); }
  bool operator==(const LegendEntry&) const = default;
};

/// The classes in the order of their indices, which may have gaps. A label is a place in this list.
using Legend = std::vector<LegendEntry>;

namespace detail {

/// "[INDEX] NAME [RED GREEN BLUE]", with blanks, commas or semicolons between the fields.
[[nodiscard]] inline LegendEntry parse_legend_line(std::string line, int next_index,
                                                   const TextReader& reader) {
  std::ranges::replace_if(line, [](char byte) { return byte == ',' || byte == ';'; }, ' ');
  std::vector<std::string_view> tokens;
  for (std::string_view rest = line; !trimmed(rest).empty();) {
    tokens.push_back(take_token(rest));
  }
  const auto is_number = [](std::string_view token) {
    return parse_number<double>(token).has_value();
  };
  const auto byte = [&](std::string_view token, std::string_view what) {
    const int value = reader.number<int>(token, what);
    if (value < 0 || value > 255) {
      reader.fail(what, " is ", value, ", expected 0 to 255");
    }
    return static_cast<std::uint8_t>(value);
  };

  LegendEntry entry{next_index};
  if (tokens.size() > 1 && is_number(tokens.front())) {
    entry.index = byte(tokens.front(), "the class index");
    tokens.erase(tokens.begin());
  }
  if (tokens.size() > 2 && std::all_of(tokens.end() - 2, tokens.end(), is_number)) {
    const auto channels = tokens.end() - 3;
    entry.colour = {byte(channels[0], "red"), byte(channels[1], "green"),
                    byte(channels[2], "blue")};
    tokens.resize(tokens.size() - 3);
  }
  if (tokens.empty()) {
    reader.fail("the class has no name; expected INDEX NAME [RED GREEN BLUE]");
  }
  for (const std::string_view token : tokens) {
    entry.name.append(entry.name.empty() ? "" : " ").append(token);
  }
  return entry;
}

[[nodiscard]] inline Legend legend_of(std::string_view names, auto&& colour_of) {
  Legend legend;
  for (int index = 0; !names.empty(); ++index) {
    legend.push_back({index, std::string(take_token(names)), colour_of(index)});
  }
  return legend;
}

}  // namespace detail

/// One class a line: "INDEX NAME [RED GREEN BLUE]", or names alone, which count from 0. Lines that
/// start with '#' are skipped, and so is one for `void_index`.
[[nodiscard]] inline Legend read_legend(TextReader reader) {
  Legend legend;
  std::optional<bool> numbered;
  while (const std::optional<std::string_view> line = reader.next_line()) {
    const std::string_view text = trimmed(*line);
    if (text.empty() || text.starts_with('#')) {
      continue;
    }
    LegendEntry entry = detail::parse_legend_line(std::string(text), -1, reader);
    if (numbered.value_or(entry.index >= 0) != (entry.index >= 0)) {
      reader.fail(
          "either every line starts with a class index or none does; start a comment with #");
    }
    numbered = entry.index >= 0;
    if (entry.index == void_index) {
      continue;
    }
    if (legend.size() == void_index) {
      reader.fail("more than ", void_index, " classes");
    }
    entry.index = *numbered ? entry.index : static_cast<int>(legend.size());
    for (const LegendEntry& other : legend) {
      if (other.index == entry.index || (entry.colour && other.colour == entry.colour)) {
        reader.fail(excerpt(entry.name), " has the same ",
                    other.index == entry.index ? "index" : "colour", " as ", excerpt(other.name));
      }
    }
    legend.push_back(std::move(entry));
  }
  require(!legend.empty(), reader.name(), ": lists no classes");
  std::ranges::sort(legend, {}, &LegendEntry::index);
  return legend;
}

/// The 21 classes of the MSRC v2 database that its usual protocol keeps.
[[nodiscard]] inline Legend msrc_legend() {
  // The ground truth uses these entries of the VOC palette. 0 is void, 5 horse and 8 mountain.
  constexpr std::array entries{1,  2,  3,  4,  6,  7,  9,  10, 11, 12, 13,
                               14, 15, 16, 17, 18, 21, 22, 23, 24, 25};
  return detail::legend_of(
      "building grass tree cow sheep sky aeroplane water face car bicycle flower sign bird book "
      "chair road cat dog body boat",
      [&](int index) { return voc_colour(entries.at(index)); });
}

[[nodiscard]] inline Legend voc_legend() {
  return detail::legend_of(
      "background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse "
      "motorbike person pottedplant sheep sofa train tvmonitor",
      voc_colour);
}

}  // namespace hades
