// Whether the classes of a palette file are its places or what it shows.
//
// An annotation tool stores class indices as places, and colours them for the eye. A PNG optimiser
// keeps only the look of a file, and numbers its colours anew. One file can come from either, so
// the palettes of a data set are compared.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/detail/labels/label_file.hpp>
#include <hades/io/legend.hpp>

namespace hades::detail {

/// What in a file gives the classes.
enum class LabelReading : std::uint8_t {
  places,   ///< The place in the palette, or the packed sample, is the class index.
  levels,   ///< The grey level is the class index.
  colours,  ///< Each class has its colour.
  mask,     ///< Black is the first of two classes, and white the second.
  alpha,    ///< Transparent is the first of two classes, or else alpha is the class index.
};

inline constexpr std::size_t full_palette = 256;

/// The label of a listed colour, or else of the class without one that is drawn in it.
[[nodiscard]] inline std::optional<int> label_shown_as(Rgb colour, const Legend& legend) {
  if (const std::optional<int> label = legend.label_of_colour(colour)) {
    return label;
  }
  const auto entry = std::ranges::find(legend, colour, &LegendEntry::shown_colour);
  return entry == legend.end() ? std::nullopt
                               : std::optional(static_cast<int>(entry - legend.begin()));
}

[[nodiscard]] inline bool places_are_indices(const LabelFile& file, const Legend& legend) {
  return file.all(
      [&](const Shade& shade) { return legend.label_of_index(shade.value).has_value(); });
}

class PaletteSurvey {
 public:
  /// The arguments must outlive it.
  PaletteSurvey(std::span<const LabelFile> files, const Legend& legend) : legend_(legend) {
    for (const LabelFile& file : files) {
      is_shared_ = is_shared_ && file.palette == files.front().palette;
      if (file.kind == LabelFile::Kind::palette && !is_standard(file)) {
        compare_with_earlier(file);
      }
    }
  }

  /// For a file with a palette. `levels` stands for any reading of its greys.
  [[nodiscard]] LabelReading reading_of(const LabelFile& file) const {
    if (file.kind == LabelFile::Kind::packed_grey) {
      return holds_samples(file) ? LabelReading::places : LabelReading::levels;
    }
    if (is_grey_ramp(file)) {
      return LabelReading::levels;
    }
    if (is_standard(file)) {
      return LabelReading::places;
    }
    if (std::ranges::all_of(file.palette, [&](Rgb colour) { return is_known_grey(colour); })) {
      const bool is_inverse_mask = legend_.size() == 2 && file.palette == std::vector{white, black};
      require(!is_inverse_mask || !is_shared_ || legend_.has_colours() ||
                  !places_are_indices(file, legend_),
              file.name, ": its palette starts with white, so either class may be the white one",
              advice);
      return LabelReading::levels;
    }
    return shows_listed_colours(file) ? LabelReading::colours : reading_of_foreign(file);
  }

 private:
  static constexpr std::string_view advice =
      "; give each class its colour in the class list, as INDEX NAME RED GREEN BLUE";

  /// Whether the palette has no colour to spare. Some programs fill it up with black.
  [[nodiscard]] static bool is_fitted(const LabelFile& file) {
    const auto shown = file.shades.size() - std::ranges::count(file.shades, black, &Shade::colour);
    return shown == file.palette.size() - std::ranges::count(file.palette, black);
  }

  /// Whether each place has its own grey level, which makes the file a grey one.
  [[nodiscard]] static bool is_grey_ramp(const LabelFile& file) {
    return file.shades.back().value > 0 && file.palette[1] == grey(1) &&
           file.all([](const Shade& shade) { return shade.level == shade.value; });
  }

  [[nodiscard]] bool has_place_for_each_class(const LabelFile& file) const {
    return legend_.classes.back().index < std::ssize(file.palette);
  }

  /// Whether the palette is a table that only colours the indices: the legend's, or that of VOC.
  [[nodiscard]] bool is_standard(const LabelFile& file) const {
    const bool is_full = file.palette.size() == full_palette;
    if (!is_full && file.palette.size() == file.shades.size()) {
      return false;
    }
    const auto is_void = [&](const Shade& shade) {
      return is_full && legend_.label_of_index(shade.value) == void_label;
    };
    const auto has_own_colour = [&](const Shade& shade) {
      const auto entry = std::ranges::find(legend_, shade.value, &LegendEntry::index);
      return is_void(shade) || (entry != legend_.end() && entry->shown_colour() == shade.colour);
    };
    const auto has_voc_colour = [&](const Shade& shade) {
      return is_void(shade) || shade.colour == voc_colour(shade.value);
    };
    // A palette that is fitted to one image's few colours can start like VOC's, but no further.
    const int last = std::max(legend_.classes.back().index, 1);
    const bool reaches_last =
        last < std::ssize(file.palette) &&
        (file.palette[last] == voc_colour(last) || file.palette[last] == grey(last));
    return file.all(has_own_colour) || (file.all(has_voc_colour) && reaches_last);
  }

  /// Notes a colour that changes its place, or a fitted palette that gives a place another colour.
  void compare_with_earlier(const LabelFile& file) {
    for (const Shade& shade : file.shades) {
      const Use use{&file, shade.value, shade.colour};
      const Use& of_place = first_of_place_.try_emplace(shade.value, use).first->second;
      if (of_place.colour != shade.colour && (is_fitted(file) || is_fitted(*of_place.file))) {
        note_conflict(*of_place.file, file);
      }
      if (std::ranges::count(file.palette, shade.colour) == 1) {
        const Use& of_colour = first_of_colour_.try_emplace(shade.colour, use).first->second;
        if (of_colour.place != shade.value) {
          note_conflict(*of_colour.file, file);
        }
      }
    }
  }

  void note_conflict(const LabelFile& first, const LabelFile& second) {
    if (conflict_.empty()) {
      conflict_ = concatenate(first.name, " and ", second.name,
                              " number the colours of their palettes differently");
    }
  }

  [[nodiscard]] bool is_known_grey(Rgb colour) const {
    const std::optional<int> level = level_of(colour);
    return level &&
           (*level == 0 || legend_.label_of_index(*level) || legend_.label_of_colour(colour));
  }

  /// Whether the list's colours explain the file, or most of one that is not just grey.
  [[nodiscard]] bool shows_listed_colours(const LabelFile& file) const {
    const auto known = std::ranges::count_if(file.shades, [&](const Shade& shade) {
      return shade.colour == black || legend_.label_of_colour(shade.colour).has_value();
    });
    const auto unknown = std::ssize(file.shades) - known;
    const auto is_listed = [&](Rgb colour) { return legend_.label_of_colour(colour).has_value(); };
    return std::ranges::any_of(file.palette, is_listed) &&
           (unknown == 0 || (known > unknown && !file.is_grey()));
  }

  /// Whoever packs indices gives all files one depth. An optimiser packs only the files whose
  /// levels allow it, such as 0 and 255, which become the samples 0 and 1.
  [[nodiscard]] bool holds_samples(const LabelFile& file) const {
    if (!file.all([&](const Shade& shade) { return is_known_grey(shade.colour); })) {
      return true;
    }
    return is_shared_ && places_are_indices(file, legend_) && !shows_listed_colours(file) &&
           (has_place_for_each_class(file) || !legend_.declares_void(void_index));
  }

  /// For a palette whose colours the class list does not give.
  [[nodiscard]] LabelReading reading_of_foreign(const LabelFile& file) const {
    const bool keeps_places =
        conflict_.empty() && (!is_fitted(file) || has_place_for_each_class(file));
    const bool has_voc_colours = file.all([&](const Shade& shade) {
      const auto draws_it = [&](const LegendEntry& entry) {
        return voc_colour(entry.index) == shade.colour;
      };
      return std::ranges::any_of(legend_, draws_it) || shade.colour == voc_colour(void_index);
    });
    if (has_voc_colours && !keeps_places) {
      return LabelReading::colours;
    }
    if (has_voc_colours && is_fitted(file)) {
      const auto is_in_place = [](const Shade& shade) {
        return shade.colour == voc_colour(shade.value);
      };
      require(file.all(is_in_place), file.name, ": its palette has VOC's colours in another order",
              advice);
      return LabelReading::places;
    }
    const auto is_grey = [](Rgb colour) { return level_of(colour).has_value(); };
    if (is_fitted(file) && std::ranges::all_of(file.palette, is_grey) &&
        !(keeps_places && is_shared_)) {
      return LabelReading::levels;
    }
    if (keeps_places) {
      return LabelReading::places;
    }
    require(
        legend_.has_colours(),
        conflict_.empty() ? file.name + ": its palette has no place for some classes" : conflict_,
        ", as after a PNG optimiser", advice);
    return LabelReading::colours;
  }

  struct Use {
    const LabelFile* file;
    int place;
    Rgb colour;
  };

  const Legend& legend_;
  bool is_shared_ = true;  ///< Whether all files have the same palette.
  std::map<int, Use> first_of_place_;
  std::map<Rgb, Use> first_of_colour_;
  std::string conflict_;  ///< Describes the first one, if any.
};

}  // namespace hades::detail
