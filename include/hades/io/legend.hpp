// The classes of a segmentation data set, and the values that mark unlabelled pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/graph/feature_graph.hpp>
#include <hades/io/text.hpp>
#include <hades/vision/image.hpp>

namespace hades {

/// The index that marks an unlabelled pixel, unless a class has it. No class has a higher one.
inline constexpr int void_index = 255;
/// The same in files of 16 bits.
inline constexpr int wide_void_index = 65535;
/// In a class list, this name declares its index and colour void. It is labelme's word for that.
inline constexpr std::string_view void_name = "__ignore__";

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

/// A range of classes in the order of their indices, which may have gaps. A label is a place in it.
struct Legend {
  std::vector<LegendEntry> classes{};
  std::vector<LegendEntry> voids{};  ///< Indices and colours that are known to mean "unlabelled".

  [[nodiscard]] auto begin() const { return classes.begin(); }
  [[nodiscard]] auto end() const { return classes.end(); }
  [[nodiscard]] std::size_t size() const { return classes.size(); }
  [[nodiscard]] bool empty() const { return classes.empty(); }
  [[nodiscard]] const LegendEntry& operator[](std::size_t label) const { return classes[label]; }
  bool operator==(const Legend&) const = default;

  [[nodiscard]] bool has_colours() const {
    return std::ranges::any_of(classes, [](const auto& entry) { return entry.colour.has_value(); });
  }

  [[nodiscard]] bool declares_void(int index) const {
    return std::ranges::count(voids, index, &LegendEntry::index) > 0;
  }

  void declare_void(int index, std::optional<Rgb> colour = {}) {
    const LegendEntry entry{index, std::string(void_name), colour};
    if (std::ranges::count(voids, entry) == 0) {
      voids.push_back(entry);
    }
  }

  /// The label of pixels with this index, which may be `void_label`. None if it means nothing.
  [[nodiscard]] std::optional<int> label_of_index(int index) const {
    if (const auto entry = std::ranges::find(classes, index, &LegendEntry::index); entry != end()) {
      return static_cast<int>(entry - begin());
    }
    const bool is_void = index == void_index || index == wide_void_index || declares_void(index);
    return is_void ? std::optional(void_label) : std::nullopt;
  }

  /// The same for a colour, if the class list gives it.
  [[nodiscard]] std::optional<int> label_of_colour(Rgb colour) const {
    const std::optional listed(colour);
    if (const auto entry = std::ranges::find(classes, listed, &LegendEntry::colour);
        entry != end()) {
      return static_cast<int>(entry - begin());
    }
    const bool is_void = std::ranges::count(voids, listed, &LegendEntry::colour) > 0;
    return is_void ? std::optional(void_label) : std::nullopt;
  }
};

namespace detail {

[[nodiscard]] inline Legend legend_of(std::string_view names, auto&& colour_of) {
  Legend legend;
  for (int index = 0; !names.empty(); ++index) {
    legend.classes.push_back({index, std::string(take_token(names)), colour_of(index)});
  }
  return legend;
}

}  // namespace detail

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
