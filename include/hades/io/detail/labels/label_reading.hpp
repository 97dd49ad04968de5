// Chooses how to read each label file of a data set. Where the files allow one reading it is taken,
// and otherwise the error names the line of the class list that settles it.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hades/io/detail/labels/label_palettes.hpp>

namespace hades::detail {

/// Whether a file has one colour throughout, so that only its alpha can tell classes apart.
[[nodiscard]] inline bool varies_in_alpha_alone(const LabelFile& file) {
  const Shade& first = file.shades.front();
  const auto has_first_colour = [&](const Shade& shade) {
    return shade.colour == first.colour && shade.level == first.level;
  };
  return file.all(has_first_colour) &&
         !file.all([&](const Shade& shade) { return shade.alpha == first.alpha; }) &&
         std::ranges::count(file.palette, first.colour) == std::ssize(file.palette);
}

/// For a file in a data set where `example` varies in alpha alone. An empty or a full mask does not
/// vary, and an optimiser may have recoloured the transparent pixels or removed the alpha.
[[nodiscard]] inline bool is_alpha_mask_like(const LabelFile& example, const LabelFile& file) {
  const Rgb ink = example.shades.front().colour;
  const bool has_same_ink =
      file.all([&](const Shade& shade) { return shade.alpha == 0 || shade.colour == ink; });
  require(!has_same_ink || file.has_alpha || ink != black || file.shades.size() > 1, file.name,
          ": it is black without alpha, and so may be empty or full, since ", example.name,
          " has its labels in alpha; save all label files in one way");
  return varies_in_alpha_alone(file) || (file.has_alpha && has_same_ink);
}

/// Whether greys are class indices, with 255 as void, or a drawing in which white is a class.
class GreySurvey {
 public:
  /// Looks at the files whose reading so far is `levels`. The arguments must outlive it.
  GreySurvey(std::span<const LabelFile> files, std::span<const LabelReading> readings,
             const Legend& legend)
      : legend_(legend),
        lists_white_(legend.label_of_colour(white).value_or(void_label) != void_label),
        knows_void_(legend.declares_void(void_index) || legend.declares_void(wide_void_index)),
        has_colour_files_(std::ranges::count(readings, LabelReading::colours) > 0),
        allows_mask_(legend.size() == 2 && legend[0].index == 0 && !legend.label_of_colour(white) &&
                     !knows_void_ && !has_colour_files_) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      const LabelFile& file = files[index];
      if (readings[index] != LabelReading::levels || could_be_drawing(file)) {
        continue;
      }
      with_index_ = with_index_ ? with_index_ : &file;
      if (!with_void_ && has_white(file) && file.kind != Kind::packed_grey) {
        with_void_ = &file;
      }
    }
  }

  [[nodiscard]] LabelReading reading_of(const LabelFile& file) const {
    const bool fits_indices = file.all([&](const Shade& shade) {
      return legend_.label_of_index(shade.level.value_or(-1)).has_value();
    });
    const bool lists_255 = legend_.classes.back().index == void_index;
    if (lists_255 && fits_indices && (file.kind != Kind::colour || !lists_white_)) {
      return LabelReading::levels;
    }
    if (!could_be_drawing(file)) {
      const bool may_be_sample =
          file.kind == Kind::packed_grey && has_white(file) && places_are_indices(file, legend_);
      require(!may_be_sample || knows_void_ || with_void_, file.name, ": with so few bits, its ",
              "white may be the label ", file.shades.back().value, " or 255; save it with 8 bits",
              void_advice());
      return LabelReading::levels;
    }
    if (!has_white(file)) {
      return legend_.has_colours() && (!fits_indices || is_among_drawings(file))
                 ? LabelReading::colours
                 : LabelReading::levels;
    }
    if (with_index_ && has_void_white(file)) {
      return LabelReading::levels;
    }
    return allows_mask_ ? LabelReading::mask : LabelReading::colours;
  }

 private:
  using Kind = LabelFile::Kind;

  [[nodiscard]] static std::string void_advice() {
    return concatenate(", or make 255 void with the line '255 ", void_name, "' in the class list");
  }

  [[nodiscard]] static bool has_white(const LabelFile& file) {
    return !file.all([](const Shade& shade) { return shade.colour != white; });
  }

  /// Whether each level is a listed colour, or the black or white of a mask.
  [[nodiscard]] bool could_be_drawing(const LabelFile& file) const {
    const auto is_mask_level = [](const Shade& shade) {
      return shade.level == 0 || shade.level == 255;
    };
    const bool black_is_void = has_colour_files_ || file.kind != Kind::grey;
    const auto is_listed = [&](const Shade& shade) {
      return (shade.level == 0 && black_is_void) ||
             (shade.level <= 255 && legend_.label_of_colour(shade.colour).has_value());
    };
    const bool is_void_white = has_white(file) && !lists_white_ && !has_colour_files_;
    return (allows_mask_ && file.all(is_mask_level)) || (file.all(is_listed) && !is_void_white);
  }

  /// For a file, such as a black one, that makes sense both as indices and as colours.
  [[nodiscard]] bool is_among_drawings(const LabelFile& file) const {
    if (with_index_) {
      return has_colour_files_ && file.kind != Kind::grey;
    }
    const bool stores_colours = file.kind == Kind::colour || file.kind == Kind::palette;
    return has_colour_files_ || lists_white_ || (stores_colours && !allows_mask_);
  }

  /// For a file that looks like a mask, where others hold indices. Throws if it could be either.
  [[nodiscard]] bool has_void_white(const LabelFile& file) const {
    // Whether white is stored as the number 255, rather than as one bit or as a listed colour.
    const bool is_plain = file.kind == Kind::grey || file.shades.back().value == void_index ||
                          (file.kind == Kind::colour && !lists_white_);
    const bool is_all_white = file.shades.size() == 1;
    if (knows_void_ || (with_void_ && (is_plain || with_void_->kind == file.kind)) ||
        (is_plain && is_all_white)) {
      return true;
    }
    require(!is_plain && !with_void_, file.name,
            ": its 255 may be a class, as in a mask, or void, ", "since ", with_index_->name,
            " holds class indices; save all label files in one way", void_advice());
    return false;
  }

  const Legend& legend_;
  bool lists_white_;
  bool knows_void_;
  bool has_colour_files_;
  bool allows_mask_;  ///< Whether white may be the second of two classes, though none is white.
  const LabelFile* with_index_ = nullptr;  ///< The first file that can only hold indices.
  const LabelFile* with_void_ = nullptr;   ///< The first of those that also has 255.
};

/// The reading of each of a data set's files, whose `values` are not needed.
[[nodiscard]] inline std::vector<LabelReading> choose_readings(std::span<const LabelFile> files,
                                                               const Legend& legend) {
  require(!legend.empty(), "there are no classes");
  const auto in_alpha = std::ranges::find_if(files, varies_in_alpha_alone);
  const PaletteSurvey palettes(files, legend);
  std::vector<LabelReading> readings;
  for (const LabelFile& file : files) {
    if (in_alpha != files.end() && is_alpha_mask_like(*in_alpha, file)) {
      readings.push_back(LabelReading::alpha);
    } else if (!file.palette.empty()) {
      readings.push_back(palettes.reading_of(file));
    } else {
      readings.push_back(file.is_grey() ? LabelReading::levels : LabelReading::colours);
    }
  }
  const GreySurvey greys(files, readings, legend);
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (readings[index] == LabelReading::levels) {
      readings[index] = greys.reading_of(files[index]);
    }
  }
  return readings;
}

}  // namespace hades::detail
