// Feature maps in NumPy's .npy format.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/io/file.hpp>
#include <hades/io/text.hpp>
#include <hades/vision/feature_map.hpp>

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

/// Rows, columns and channels. A leading batch axis of length 1 is dropped.
[[nodiscard]] inline std::array<int, 3> npy_shape(std::string_view header) {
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
  require(shape[2] <= max_map_channels, "it has ", shape[2], " channels; the limit is ",
          max_map_channels);
  return {shape[0], shape[1], shape[2]};
}

template <class Stored>
void convert_values(std::string_view data, bool column_major, FeatureMap& map) {
  const auto value_at = [&](std::size_t index) {
    std::array<char, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), &data[index * sizeof(Stored)], sizeof(Stored));
    return static_cast<float>(std::bit_cast<Stored>(bytes));
  };
  const std::size_t cells = map.cells.rows();
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const std::size_t row = cell / map.columns;
    const std::size_t column = cell % map.columns;
    const std::size_t first = column_major ? column * map.rows + row : cell * map.channels();
    for (int channel = 0; channel < map.channels(); ++channel) {
      const float value = value_at(first + channel * (column_major ? cells : 1));
      if (!(std::abs(value) <= max_map_value)) {
        fail("the value at row ", row, ", column ", column, ", channel ", channel, " is ",
             std::isnan(value) ? "NaN" : "infinite or too large");
      }
      map.cells(static_cast<int>(cell), channel) = value;
    }
  }
}

[[nodiscard]] inline FeatureMap decode_npy(std::string_view bytes) {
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
  require(type == "<f2" || type == "<f4", "its type is ", excerpt(type),
          ", expected float16 or float32 ('<f2' or '<f4')");
  const auto [rows, columns, channels] = npy_shape(header);
  const double size = 1.0 * rows * columns * channels * (type == "<f2" ? 2 : 4);
  require(size == 1.0 * data.size() && 1.0 * rows * columns <= 1 << 28, "it holds ", data.size(),
          " bytes of values, which does not fit its shape of ", rows, " x ", columns, " x ",
          channels);
  FeatureMap map{rows, columns, Matrix<float>(rows * columns, channels)};
  const bool column_major = npy_field(header, "fortran_order", ":", ",}") == "True";
  (type == "<f2" ? convert_values<Eigen::half> : convert_values<float>)(data, column_major, map);
  return map;
}

}  // namespace detail

/// Reads an array of rows x columns x channels finite float16 or float32 values.
[[nodiscard]] inline FeatureMap read_feature_map(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  return detail::blaming([&] { return detail::decode_npy(bytes); }, path.string(),
                         ": cannot read the feature map");
}

}  // namespace hades
