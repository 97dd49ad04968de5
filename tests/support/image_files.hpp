// Random images, and files written byte by byte as other programs write them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/core/random.hpp>
#include <hades/io/class_list.hpp>
#include <hades/io/image.hpp>
#include <hades/vision/feature_map.hpp>

#define CHECK_REFUSES(expression, words) \
  CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(words), hades::Error)

namespace hades::test {

inline Image noise_image(int rows, int columns, int seed) {
  Random random(seed);
  Image image(rows, columns);
  for (Rgb& pixel : image.values()) {
    std::ranges::generate(pixel, [&] { return random.below(256); });
  }
  return image;
}

inline Matrix<float> normal_matrix(int rows, int columns, int seed) {
  Random random(seed);
  Matrix<float> matrix(rows, columns);
  std::ranges::generate(matrix.values(), [&] { return random.normal(); });
  return matrix;
}

template <class Value>
std::vector<Value> values_of(const Matrix<Value>& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

inline Legend legend_from(std::string text) {
  return read_legend({std::move(text), "classes.txt"});
}

inline std::string little_endian(std::uint32_t number, int size) {
  return {reinterpret_cast<const char*>(&number), static_cast<std::size_t>(size)};
}

inline std::string big_endian(std::uint32_t number, int size) {
  const std::string bytes = little_endian(number, size);
  return {bytes.rbegin(), bytes.rend()};
}

/// A PNG of one row, whose packed samples are `row`, in a deflate block without compression.
inline std::string one_row_png(int columns, char depth, char colour_type, const std::string& row,
                               const std::vector<Rgb>& palette = {},
                               const std::string& transparency = "") {
  const std::string line = '\0' + row;
  const auto length = static_cast<std::uint32_t>(line.size());
  std::vector<detail::PngChunk> chunks{{"IHDR", big_endian(columns, 4) + big_endian(1, 4) +
                                                    std::string{depth, colour_type, 0, 0, 0}},
                                       {"IDAT", "\x78\x01\x01" + little_endian(length, 2) +
                                                    little_endian(~length, 2) + line + "sums"},
                                       {"IEND", ""}};
  if (!transparency.empty()) {
    chunks.insert(chunks.begin() + 1, {"tRNS", transparency});
  }
  if (!palette.empty()) {
    const auto* colours = reinterpret_cast<const char*>(palette.data());
    chunks.insert(chunks.begin() + 1, {"PLTE", {colours, 3 * palette.size()}});
  }
  return detail::join_png(chunks);
}

/// A 32-bit BMP whose fourth bytes alternate between 0 and 255.
inline std::string bmp_of(const Image& image) {
  std::string bytes = "BM" + std::string(8, '\0') + little_endian(54, 4) + little_endian(40, 4) +
                      little_endian(image.columns(), 4) + little_endian(image.rows(), 4) +
                      little_endian(1, 2) + little_endian(32, 2) + std::string(24, '\0');
  for (int row = image.rows() - 1; row >= 0; --row) {
    for (int column = 0; column < image.columns(); ++column) {
      bytes.append(image(row, column).rbegin(), image(row, column).rend());
      bytes += column % 2 == 0 ? '\0' : '\xff';
    }
  }
  return bytes;
}

template <class Value>
std::string npy_of(std::string_view type, std::string_view shape, const std::vector<Value>& values,
                   std::string_view fortran_order = "False") {
  const std::string header = concatenate("{'descr': '", type, "', 'fortran_order': ", fortran_order,
                                         ", 'shape': (", shape, "), }\n");
  return std::string("\x93NUMPY\x01\0", 8) + little_endian(header.size(), 2) + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
}

}  // namespace hades::test
