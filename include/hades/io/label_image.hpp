// Turns a label image into each pixel's class, and back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/graph/feature_graph.hpp>
#include <hades/io/class_list.hpp>
#include <hades/io/detail/labels/label_reading.hpp>

namespace hades {

struct Labelling {
  LabelImage labels;
  std::map<Rgb, std::int64_t> unlisted;  ///< Pixels of colours that no class has. They are void.
};

namespace detail {

[[nodiscard]] inline int label_with_index(int index, const LabelFile& file, const Legend& legend) {
  const std::optional<int> label = legend.label_of_index(index);
  require(label.has_value(), file.name, ": label ", index, " is outside the ", legend.size(),
          " classes (", legend[0].index, " to ", legend.classes.back().index,
          "); in the class list, give each class as INDEX NAME, and a void value as '", index, ' ',
          void_name, "'");
  return label.value_or(void_label);
}

[[nodiscard]] inline int label_with_alpha(const Shade& shade, const LabelFile& file,
                                          const Legend& legend) {
  const bool is_mask = legend.size() == 2 && file.shades.size() <= 2 &&
                       (shade.alpha == 0 || shade.alpha == Shade::opaque ||
                        std::ranges::count(file.shades, 0, &Shade::alpha) == 1);
  if (is_mask) {
    const bool has_first_class_colour = !shade.level && legend[0].colour == shade.colour;
    return (shade.alpha == 0) == has_first_class_colour ? 1 : 0;
  }
  const int label = legend.label_of_index(shade.alpha).value_or(void_label);
  require(label != void_label || legend.declares_void(shade.alpha), file.name,
          ": its labels are in its alpha channel, but no class has the alpha ", shade.alpha,
          "; save the class indices as grey levels");
  return label;
}

/// None for a colour that nothing explains. Black needs no listing to be void.
[[nodiscard]] inline std::optional<int> label_with_colour(const Shade& shade, const LabelFile& file,
                                                          const Legend& legend) {
  const bool has_palette = file.kind == LabelFile::Kind::palette;
  require(legend.has_colours() || has_palette, file.name,
          ": the labels are colours, but the classes list none; write each as INDEX NAME RED GREEN "
          "BLUE");
  const bool is_white_class = shade.colour == white && legend.label_of_colour(white);
  if (has_palette && shade.value == void_index && !is_white_class &&
      legend.label_of_index(void_index) == void_label) {
    return void_label;
  }
  if (legend.has_colours() && shade.colour != black) {
    return legend.label_of_colour(shade.colour);
  }
  return label_shown_as(shade.colour, legend).value_or(void_label);
}

[[nodiscard]] inline std::optional<int> label_of(const Shade& shade, const LabelFile& file,
                                                 LabelReading reading, const Legend& legend) {
  const int level = shade.level.value_or(0);
  switch (reading) {
    case LabelReading::places:
      return label_with_index(shade.value, file, legend);
    case LabelReading::levels:
      return legend.declares_void(level * file.stretch) ? void_label
                                                        : label_with_index(level, file, legend);
    case LabelReading::mask:
      return level == 0 ? 0 : 1;
    case LabelReading::alpha:
      return label_with_alpha(shade, file, legend);
    case LabelReading::colours:
      break;
  }
  return label_with_colour(shade, file, legend);
}

/// Alpha is ignored where colours tell the classes apart. That would merge a transparent canvas
/// with a class that is painted on it in the canvas's own colour.
inline void require_distinct_canvas(const LabelFile& file, LabelReading reading,
                                    const Legend& legend) {
  if (reading == LabelReading::places || reading == LabelReading::alpha ||
      std::ranges::count(file.shades, 0, &Shade::alpha) != 1) {
    return;
  }
  const Shade& canvas = *std::ranges::find(file.shades, 0, &Shade::alpha);
  const int label = label_of(canvas, file, reading, legend).value_or(void_label);
  const auto differs = [&](const Shade& shade) {
    return shade.alpha == 0 || shade.colour != canvas.colour || shade.level != canvas.level;
  };
  if (label > 0 && !file.all(differs)) {
    fail(file.name, ": the class ", excerpt(legend[label].name),
         " is both painted and transparent; save the labels without alpha");
  }
}

[[nodiscard]] inline Labelling label_pixels(LabelFile file, LabelReading reading,
                                            const Legend& legend) {
  require_distinct_canvas(file, reading, legend);
  Labelling result;
  std::vector<int> labels(file.shades.back().value + 1);
  for (const Shade& shade : file.shades) {
    const std::optional<int> label = label_of(shade, file, reading, legend);
    labels[shade.value] = label.value_or(void_label);
    if (!label) {
      result.unlisted[shade.colour] += shade.pixels;
    }
  }
  result.labels = std::move(file.values);
  for (int& value : result.labels.values()) {
    value = labels[value];
  }
  return result;
}

/// An index that a palette file can hold and that reads as void.
[[nodiscard]] inline int index_for_void(const Legend& legend) {
  int index = void_index;
  while (index >= 0 && legend.label_of_index(index) != void_label) {
    --index;
  }
  require(index >= 0, "255 is a class and no other index is void, so void cannot be written");
  return index;
}

/// The labels of one file by itself. `LabelledImages` also weighs a data set's other files, which
/// can show, for one, that the white of a black and white file is void and not a class.
[[nodiscard]] inline Labelling interpret_labels(LabelFile file, const Legend& legend) {
  const LabelReading reading = choose_readings({&file, 1}, legend).front();
  return label_pixels(std::move(file), reading, legend);
}

}  // namespace detail

/// A palette PNG of class indices, coloured as the legend says.
[[nodiscard]] inline std::string encode_labels(const LabelImage& labels, const Legend& legend) {
  std::vector<Rgb> palette(detail::full_palette);
  for (const LegendEntry& entry : legend) {
    palette.at(entry.index) = entry.shown_colour();
  }
  const bool has_void = std::ranges::find(labels.values(), void_label) != labels.values().end();
  const int unlabelled = has_void ? detail::index_for_void(legend) : void_index;
  Matrix<std::uint8_t> indices(labels.rows(), labels.columns());
  std::ranges::transform(labels.values(), indices.values().begin(), [&](int label) {
    return label == void_label ? unlabelled : legend.classes.at(label).index;
  });
  return encode_png(indices, palette);
}

}  // namespace hades
