// Feature maps in NumPy's .npy format.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/io/detail/map_layout.hpp>
#include <hades/io/file.hpp>
#include <hades/io/text.hpp>
#include <hades/vision/feature_map.hpp>
#include <hades/vision/image.hpp>

namespace hades {

inline constexpr int max_map_channels = 8192;
/// Larger values, summed and squared, would overflow a float.
inline constexpr float max_map_value = 1e15F;

namespace detail {

/// The text between `open` and `close` after a key of the header, which is a Python dictionary.
[[nodiscard]] inline std::string_view npy_field(std::string_view header, std::string_view key,
                                                std::string_view open, std::string_view close) {
  const std::size_t begin = header.find_first_of(open, header.find(':', header.find(key)));
  const std::size_t end = header.find_first_of(close, begin + 1);
  require(begin != std::string_view::npos && end != std::string_view::npos, "its header has no ",
          key);
  return trimmed(header.substr(begin + 1, end - begin - 1));
}

/// A leading batch axis of length 1 is dropped.
[[nodiscard]] inline MapShape npy_shape(std::string_view header) {
  const std::string_view field = npy_field(header, "shape", "(", ")");
  std::string text(field);
  std::ranges::replace(text, ',', ' ');
  std::vector<int> shape;
  for (std::string_view rest = text; !trimmed(rest).empty();) {
    shape.push_back(parse_number<int>(take_token(rest)).value_or(0));
  }
  if (shape.size() == 4 && shape.front() == 1) {
    shape.erase(shape.begin());
  }
  require(shape.size() == 3 && std::ranges::min(shape) > 0, "its shape is ", excerpt(field),
          ", expected rows x columns x channels");
  return {shape[0], shape[1], shape[2]};
}

/// An array whose values are still in the bytes of its file.
struct NpyArray {
  MapShape shape;
  int value_size;  ///< In bytes: 2, 4 or 8.
  bool fortran_order;
  std::string_view data;

  /// For each axis, how many values lie between neighbours along it.
  [[nodiscard]] std::array<std::size_t, 3> strides() const {
    const std::size_t middle = shape[1];
    if (fortran_order) {
      return {1, static_cast<std::size_t>(shape[0]), shape[0] * middle};
    }
    return {middle * shape[2], static_cast<std::size_t>(shape[2]), 1};
  }
};

[[nodiscard]] inline NpyArray parse_npy(std::string_view bytes) {
  constexpr std::string_view magic = "\x93NUMPY";
  constexpr std::size_t length_at = 8;
  require(bytes.starts_with(magic) && bytes.size() >= length_at + 4, "not a .npy file");
  const std::size_t length_size = bytes[magic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[length_at], length_size);
  bytes.remove_prefix(length_at + length_size);
  require(length <= bytes.size(), "the file is cut short");
  const std::string_view header = bytes.substr(0, length);
  const std::string_view data = bytes.substr(length);

  const std::string_view type = npy_field(header, "descr", "'\"", "'\"");
  require(type == "<f2" || type == "<f4" || type == "<f8", "its type is ", excerpt(type),
          ", expected float16, float32 or float64 ('<f2', '<f4' or '<f8'); convert it with "
          "astype('float32')");
  const int value_size = type.back() - '0';
  const MapShape shape = npy_shape(header);
  require(1.0 * shape[0] * shape[1] * shape[2] * value_size == 1.0 * data.size(), "it holds ",
          data.size(), " bytes of values, which does not fit its shape of ", shape_text(shape));
  return {shape, value_size, npy_field(header, "fortran_order", ":", ",}") == "True", data};
}

/// Fills `map` from `data`, whose `strides` are those of rows, columns and channels.
template <class Stored>
  requires std::floating_point<Stored> || std::same_as<Stored, Eigen::half>
void convert_values(std::string_view data, std::array<std::size_t, 3> strides, FeatureMap& map) {
  const auto value_at = [&](std::size_t index) {
    std::array<char, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), &data[index * sizeof(Stored)], sizeof(Stored));
    return static_cast<double>(std::bit_cast<Stored>(bytes));
  };
  for (int cell = 0; cell < map.cells.rows(); ++cell) {
    const int row = cell / map.columns;
    const int column = cell % map.columns;
    for (int channel = 0; channel < map.channels(); ++channel) {
      const double value = value_at(row * strides[0] + column * strides[1] + channel * strides[2]);
      if (!(std::abs(value) <= max_map_value)) {
        fail("the value at row ", row, ", column ", column, ", channel ", channel, " is ",
             std::isnan(value) ? "NaN" : "infinite or too large");
      }
      map.cells(cell, channel) = static_cast<float>(value);
    }
  }
}

[[nodiscard]] inline FeatureMap to_feature_map(const NpyArray& array, ChannelAxis axis) {
  constexpr int max_cells = 1 << 28;  // As many as an image may have pixels.
  MapShape shape = array.shape;
  std::array<std::size_t, 3> strides = array.strides();
  if (axis == ChannelAxis::first) {
    std::ranges::rotate(shape, shape.begin() + 1);
    std::ranges::rotate(strides, strides.begin() + 1);
  }
  const auto [rows, columns, channels] = shape;
  require(channels <= max_map_channels, "it has ", channels, " channels; the limit is ",
          max_map_channels);
  require(1.0 * rows * columns <= max_cells, "it has ", rows, " x ", columns,
          " cells; the limit is ", max_cells);
  FeatureMap map{rows, columns, Matrix<float>(rows * columns, channels)};
  if (array.value_size == sizeof(double)) {
    convert_values<double>(array.data, strides, map);
  } else if (array.value_size == sizeof(float)) {
    convert_values<float>(array.data, strides, map);
  } else {
    convert_values<Eigen::half>(array.data, strides, map);
  }
  return map;
}

[[nodiscard]] inline FeatureMap decode_npy(std::string_view bytes) {
  return to_feature_map(parse_npy(bytes), ChannelAxis::last);
}

/// Returns decode(bytes of the file), with the file's name in front of what it objects to.
[[nodiscard]] FeatureMap decode_map_file(const std::filesystem::path& path,
                                         std::invocable<std::string_view> auto decode) {
  const std::string bytes = read_file(path);
  return blaming([&] { return decode(bytes); }, path.string(), ": cannot read the feature map");
}

}  // namespace detail

/// Reads an array of rows x columns x channels finite floating-point values.
[[nodiscard]] inline FeatureMap read_feature_map(const std::filesystem::path& path) {
  return detail::decode_map_file(path, detail::decode_npy);
}

/// Reads the map of `image`, which may also be channels x rows x columns. The image's proportions
/// and the number of `channels`, if it is known, tell which; where they do not, it throws.
[[nodiscard]] inline FeatureMap read_feature_map(const std::filesystem::path& path,
                                                 const Image& image,
                                                 std::optional<int> channels = {}) {
  return detail::decode_map_file(path, [&](std::string_view bytes) {
    const detail::NpyArray array = detail::parse_npy(bytes);
    return detail::to_feature_map(array, detail::find_channel_axis(array.shape, image, channels));
  });
}

}  // namespace hades
