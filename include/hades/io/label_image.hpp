// What a label image means: class indices in grey or palette files, or the legend's colours.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include <hades/graph/feature_graph.hpp>
#include <hades/io/label_file.hpp>
#include <hades/io/legend.hpp>

namespace hades {

struct Labelling {
  LabelImage labels;
  std::map<Rgb, std::int64_t> unlisted;  ///< Pixels of colours that no class has. They are void.
};

namespace detail {

[[nodiscard]] inline bool is_grey(Rgb colour) {
  return colour[0] == colour[1] && colour[1] == colour[2];
}

[[nodiscard]] inline bool has_colours(const Legend& legend) {
  return std::ranges::any_of(legend,
                             [](const LegendEntry& entry) { return entry.colour.has_value(); });
}

[[nodiscard]] inline int label_with(Rgb colour, const Legend& legend) {
  const auto entry = std::ranges::find(legend, std::optional(colour), &LegendEntry::colour);
  return entry == legend.end() ? void_label : static_cast<int>(entry - legend.begin());
}

/// Whether a palette only colours the indices: the legend's own, that of VOC, or the grey ramp.
[[nodiscard]] inline bool has_standard_palette(const LabelFile& file, const Legend& legend) {
  const auto follows = [&](auto&& colour_of) {
    return std::ranges::all_of(file.used_values(), [&](int value) {
      return value == void_index || file.palette[value] == colour_of(value);
    });
  };
  const auto own = [&](int value) {
    const auto entry = std::ranges::find(legend, value, &LegendEntry::index);
    return entry == legend.end() ? std::nullopt : std::optional(entry->shown_colour());
  };
  const auto ramp = [](int value) { return LabelFile{}.colour(value); };
  // A palette that is fitted to one image's few colours can start like these, but no further.
  const int last = std::max(legend.back().index, 1);
  const auto reaches_last = [&](auto&& colour_of) {
    return last < std::ssize(file.palette) && file.palette[last] == colour_of(last);
  };
  return follows(own) || (follows(voc_colour) && reaches_last(voc_colour)) ||
         (follows(ramp) && reaches_last(ramp));
}

/// Whether a file's colours say what the classes are, rather than its numbers.
[[nodiscard]] inline bool means_colours(const LabelFile& file, const Legend& legend) {
  int known = 0;
  int unknown = 0;
  bool all_grey = true;
  for (const int value : file.used_values()) {
    const Rgb colour = file.colour(value);
    ++(colour == Rgb{} || label_with(colour, legend) != void_label ? known : unknown);
    all_grey = all_grey && is_grey(colour);
  }

  if (file.kind == LabelFile::Kind::colour) {
    return !all_grey || (has_colours(legend) && unknown == 0);
  }
  const bool fits = unknown == 0 || (known > unknown && !all_grey);
  return has_colours(legend) && fits && !has_standard_palette(file, legend);
}

[[nodiscard]] inline int label_with_index(int index, const Legend& legend) {
  constexpr int void_index_16 = 65535;
  const auto entry = std::ranges::find(legend, index, &LegendEntry::index);
  require(entry != legend.end() || index == void_index || index == void_index_16, "label ", index,
          " is outside the ", legend.size(), " classes (", legend.front().index, " to ",
          legend.back().index, "; ", void_index, " is void)");
  return entry == legend.end() ? void_label : static_cast<int>(entry - legend.begin());
}

}  // namespace detail

/// Whether the grey files among `paths` are masks, in which 255 is a white class and not void. One
/// file cannot tell, so they are masks if a class is white and none of them holds another level
/// than the classes' own greys.
[[nodiscard]] bool are_grey_masks(std::ranges::input_range auto&& paths, const Legend& legend) {
  const auto could_be_mask = [&](const std::filesystem::path& path) {
    const LabelFile file = read_label_file(path);
    return file.kind != LabelFile::Kind::grey ||
           std::ranges::all_of(file.used_values(), [&](int value) {
             return value <= 255 && detail::label_with(file.colour(value), legend) != void_label;
           });
  };
  return detail::label_with(detail::white, legend) != void_label &&
         std::ranges::all_of(paths, could_be_mask);
}

/// Grey files hold indices, or colours if `grey_masks`. Colour files hold the legend's colours, or
/// indices if they are grey throughout. Palette files hold indices, unless the palette is no
/// standard one and the colours in use are the legend's.
[[nodiscard]] inline Labelling interpret_labels(LabelFile file, const Legend& legend,
                                                bool grey_masks = false) {
  using Kind = LabelFile::Kind;
  const bool by_colour = file.kind == Kind::grey ? grey_masks : detail::means_colours(file, legend);

  require(!by_colour || detail::has_colours(legend),
          "the labels are colours, but the classes list none");

  Labelling result;
  std::vector<int> labels(file.counts.size());
  for (const int value : file.used_values()) {
    const Rgb colour = file.colour(value);
    if (!by_colour) {
      labels[value] =
          detail::label_with_index(file.kind == Kind::colour ? colour[0] : value, legend);
    } else if (file.kind == Kind::palette && value == void_index) {
      labels[value] = void_label;
    } else if (labels[value] = detail::label_with(colour, legend);
               labels[value] == void_label && colour != Rgb{}) {
      result.unlisted[colour] += file.counts[value];
    }
  }
  result.labels = std::move(file.values);
  for (int& value : result.labels.values()) {
    value = labels[value];
  }
  return result;
}

/// A palette PNG of class indices, coloured as the legend says.
[[nodiscard]] inline std::string encode_labels(const LabelImage& labels, const Legend& legend) {
  std::vector<Rgb> palette(void_index + 1);
  for (const LegendEntry& entry : legend) {
    palette.at(entry.index) = entry.shown_colour();
  }
  Matrix<std::uint8_t> indices(labels.rows(), labels.columns());
  std::ranges::transform(labels.values(), indices.values().begin(), [&](int label) {
    return label == void_label ? void_index : legend.at(label).index;
  });
  return encode_png(indices, palette);
}

}  // namespace hades
