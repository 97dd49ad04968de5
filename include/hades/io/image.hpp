// Reads PNG, JPEG and BMP images, and encodes PNG and JPEG, through stb. The program must hold
// stb's code once: hades::io sees to that, and docs/installing.md says how to do it by hand.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// stb's include guards leave out its code, so a file that holds the code would get it twice.
#ifndef STBI_INCLUDE_STB_IMAGE_H
#include <stb_image.h>
#endif
#ifndef INCLUDE_STB_IMAGE_WRITE_H
#include <stb_image_write.h>
#endif

#include <hades/core/error.hpp>
#include <hades/io/detail/images/image_formats.hpp>
#include <hades/io/file.hpp>
#include <hades/vision/image.hpp>

namespace hades {

namespace detail {

inline constexpr std::array<std::string_view, 4> image_extensions{".png", ".jpg", ".jpeg", ".bmp"};

/// A pixel as an array of channels: grey, or RGB, or RGB and alpha.
template <class Pixel>
concept Channels = std::same_as<typename Pixel::value_type, std::uint8_t> ||
                   std::same_as<typename Pixel::value_type, std::uint16_t>;

/// Converts the file's channels, and their depth, to those of `Pixel`.
template <Channels Pixel>
[[nodiscard]] Matrix<Pixel> decode_pixels(std::string_view bytes) {
  constexpr int wanted = std::tuple_size_v<Pixel>;
  require(bytes.size() <= std::numeric_limits<int>::max(), "the file is larger than 2 GB");
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  int columns = 0;
  int rows = 0;
  int channels = 0;
  stbi_info_from_memory(data, size, &columns, &rows, &channels);
  require_pixel_limit(columns, rows);

  std::unique_ptr<void, decltype(&stbi_image_free)> decoded(nullptr, stbi_image_free);
  if constexpr (sizeof(typename Pixel::value_type) == 1) {
    decoded.reset(stbi_load_from_memory(data, size, &columns, &rows, &channels, wanted));
  } else {
    decoded.reset(stbi_load_16_from_memory(data, size, &columns, &rows, &channels, wanted));
  }
  if (!decoded && stbi_failure_reason() && stbi_failure_reason() == std::string_view("outofmem")) {
    throw std::bad_alloc();
  }
  require(decoded && rows > 0 && columns > 0, "its data is damaged or of an unsupported kind");
  Matrix<Pixel> pixels(rows, columns);
  std::copy_n(static_cast<const Pixel*>(decoded.get()), pixels.values().size(), &pixels(0, 0));
  return pixels;
}

/// Turns stored pixels the way that a viewer shows them, for an EXIF orientation from 1 to 8.
template <class Pixel>
[[nodiscard]] Matrix<Pixel> upright(Matrix<Pixel> stored, int orientation) {
  if (orientation == 1) {
    return stored;
  }
  const bool transpose = orientation >= 5;
  const bool reverse_columns =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool reverse_rows =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Matrix<Pixel> shown(transpose ? stored.columns() : stored.rows(),
                      transpose ? stored.rows() : stored.columns());
  for (int row = 0; row < stored.rows(); ++row) {
    const int down = reverse_rows ? stored.rows() - 1 - row : row;
    for (int column = 0; column < stored.columns(); ++column) {
      const int across = reverse_columns ? stored.columns() - 1 - column : column;
      (transpose ? shown(across, down) : shown(down, across)) = stored(row, column);
    }
  }
  return shown;
}

/// Returns decode(bytes of the file), with the file's name in front of what it objects to.
auto decode_file(const std::filesystem::path& path, std::invocable<std::string_view> auto decode) {
  const std::string bytes = read_file(path);
  return blaming([&] { return decode(bytes); }, path.string(), ": cannot read the image");
}

inline void append_bytes(void* text, void* data, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
}

template <class Pixel>
[[nodiscard]] std::string encode_plain_png(const Matrix<Pixel>& pixels) {
  std::string bytes;
  require(!pixels.empty() &&
              stbi_write_png_to_func(append_bytes, &bytes, pixels.columns(), pixels.rows(),
                                     sizeof(Pixel), pixels.values().data(), 0) != 0,
          "cannot encode ", pixels.columns(), " x ", pixels.rows(), " pixels as PNG");
  return bytes;
}

}  // namespace detail

/// The image as 8-bit RGB, upright as its EXIF tag says. The format is told by the content.
[[nodiscard]] inline Image decode_image(std::string_view bytes) {
  const int orientation = detail::inspect_image(bytes);
  Image stored = bytes.starts_with(detail::jpeg_signature)
                     ? detail::decode_pixels<Rgb>(detail::without_stray_bytes(bytes))
                     : detail::decode_pixels<Rgb>(bytes);
  return detail::upright(std::move(stored), orientation);
}

[[nodiscard]] inline Image read_image(const std::filesystem::path& path) {
  return detail::decode_file(path, decode_image);
}

[[nodiscard]] inline std::string encode_png(const Image& image) {
  return detail::encode_plain_png(image);
}

/// A palette PNG. Each index must have its colour.
[[nodiscard]] inline std::string encode_png(const Matrix<std::uint8_t>& indices,
                                            std::span<const Rgb> palette) {
  std::vector<detail::PngChunk> chunks = detail::split_png(detail::encode_plain_png(indices));
  chunks.front().data[detail::png_colour_type_at] = detail::png_palette;
  const std::string colours(reinterpret_cast<const char*>(palette.data()), palette.size_bytes());
  chunks.insert(chunks.begin() + 1, {"PLTE", colours});
  return detail::join_png(chunks);
}

[[nodiscard]] inline std::string encode_jpeg(const Image& image, int quality = 85) {
  std::string bytes;
  require(stbi_write_jpg_to_func(detail::append_bytes, &bytes, image.columns(), image.rows(), 3,
                                 image.values().data(), quality) != 0,
          "cannot encode ", image.columns(), " x ", image.rows(), " pixels as JPEG");
  return bytes;
}

}  // namespace hades
