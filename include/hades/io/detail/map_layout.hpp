// Tells from an array's shape and its image whether a feature map has its channels last, as NumPy
// and TensorFlow keep them, or first, as PyTorch does.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include <hades/core/error.hpp>
#include <hades/vision/image.hpp>

namespace hades::detail {

/// The lengths of an array's axes, in the order of the file.
using MapShape = std::array<int, 3>;

enum class ChannelAxis : std::uint8_t { last, first };

[[nodiscard]] inline std::string shape_text(const MapShape& shape) {
  return concatenate(shape[0], " x ", shape[1], " x ", shape[2]);
}

/// The factor, 1 or more, between the proportions of a grid and of its image. It is 1 where a
/// network's rounding explains the difference, and for a square, to which many networks resize.
[[nodiscard]] inline double grid_stretch(int rows, int columns, const Image& image) {
  const double rows_per_column = 1.0 * image.rows() / image.columns();
  const double fitting_rows = columns * rows_per_column;
  const bool is_rounded = std::abs(rows - fitting_rows) < std::max(1.0, rows_per_column);
  return rows == columns || is_rounded ? 1 : std::max(rows / fitting_rows, fitting_rows / rows);
}

/// A transformer's output of 1 x tokens x channels passes for a map of one row or of one channel,
/// but has lost its grid. Only a single channel at the image's own size is beyond doubt.
inline void refuse_token_list(const MapShape& shape, const Image& image) {
  constexpr double longest_strip = 16;  // The tokens of a 7 x 7 grid are 28 on a 16:9 image.
  require(shape[0] > 1 || grid_stretch(1, shape[1], image) <= longest_strip ||
              shape == MapShape{1, image.rows(), image.columns()},
          "its shape is ", shape_text(shape),
          ", which may be a list of tokens or a single channel; save it as rows x columns x "
          "channels, without any class token");
}

/// The axis that holds the channels, whose number is `expected` if that is known. Channels last is
/// the documented order, so it wins unless the other reading fits the image clearly better.
[[nodiscard]] inline ChannelAxis find_channel_axis(const MapShape& shape, const Image& image,
                                                   std::optional<int> expected) {
  // Resizing to a fixed size stretches by up to this much: a 2:1 grid over a 2:3 image.
  constexpr double most_by_resizing = 3;
  refuse_token_list(shape, image);
  const double stretch_if_last = grid_stretch(shape[0], shape[1], image);
  const double stretch_if_first = grid_stretch(shape[1], shape[2], image);

  const bool must_be_first = stretch_if_last > most_by_resizing * stretch_if_first;
  const bool may_be_last = !must_be_first && expected.value_or(shape[2]) == shape[2];
  const bool may_be_first =
      stretch_if_first <= stretch_if_last && expected.value_or(shape[0]) == shape[0];
  if (!may_be_last && !may_be_first) {
    fail("its shape is ", shape_text(shape), must_be_first ? ", which has the channels first" : "",
         ", expected ", expected.value_or(0), " channels as in the first training image's map",
         stretch_if_first < stretch_if_last ? "; save every map as rows x columns x channels" : "");
  }
  if (!may_be_last) {
    return ChannelAxis::first;
  }
  // Clearly better is less than half as far off, on a logarithmic scale.
  if (may_be_first && stretch_if_first * stretch_if_first < stretch_if_last) {
    fail("its shape is ", shape_text(shape), ", which for an image of ", image.rows(), " rows and ",
         image.columns(), " columns may have ", shape[0], " channels first or ", shape[2],
         " last; save it as rows x columns x channels (from channels first, with "
         "transpose(1, 2, 0)), on a grid that is square or has the image's proportions");
  }
  return ChannelAxis::last;
}

}  // namespace hades::detail
