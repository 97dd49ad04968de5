// What the decoder does not tell about PNG, JPEG and BMP files: whether they are whole, which way
// up they are, and a PNG's palette.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/io/detail/checksum.hpp>

namespace hades::detail {

inline constexpr int max_image_pixels = 1 << 28;

}  // namespace hades::detail

namespace hades::detail {

inline void require_pixel_limit(std::int64_t columns, std::int64_t rows) {
  require(std::abs(1.0 * rows * columns) <= max_image_pixels, columns, " x ", rows,
          " pixels exceed the limit of ", max_image_pixels);
}

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// The unsigned number in `size` bytes at `offset`.
[[nodiscard]] inline std::uint32_t number_at(std::string_view bytes, std::size_t offset, int size,
                                             bool big_endian = true) {
  require(offset + size <= bytes.size(), "the file is cut short");
  std::uint32_t number = 0;
  for (int index = 0; index < size; ++index) {
    const char byte = bytes[offset + (big_endian ? index : size - 1 - index)];
    number = number << 8 | static_cast<std::uint8_t>(byte);
  }
  return number;
}

struct PngChunk {
  std::string type;
  std::string data;

  [[nodiscard]] std::uint32_t checksum() const { return crc32(type + data); }
};

/// The chunks from the header to the end marker, each checked against its checksum.
[[nodiscard]] inline std::vector<PngChunk> split_png(std::string_view bytes) {
  std::vector<PngChunk> chunks;
  std::size_t offset = png_signature.size();
  while (chunks.empty() || chunks.back().type != "IEND") {
    const std::size_t length = number_at(bytes, offset, 4);
    const std::uint32_t checksum = number_at(bytes, offset + 8 + length, 4);
    chunks.push_back(
        {std::string(bytes.substr(offset + 4, 4)), std::string(bytes.substr(offset + 8, length))});
    require(chunks.back().checksum() == checksum, "a checksum does not match");
    offset += length + 12;
  }
  require(chunks.front().type == "IHDR" && chunks.front().data.size() == 13, "it has no header");
  return chunks;
}

[[nodiscard]] inline std::string join_png(const std::vector<PngChunk>& chunks) {
  std::string bytes(png_signature);
  const auto append_number = [&](std::size_t number) {
    for (const int shift : {24, 16, 8, 0}) {
      bytes += static_cast<char>(number >> shift);
    }
  };
  for (const PngChunk& chunk : chunks) {
    append_number(chunk.data.size());
    bytes.append(chunk.type).append(chunk.data);
    append_number(chunk.checksum());
  }
  return bytes;
}

/// Places in a PNG's header chunk, and its colour types.
inline constexpr int png_depth_at = 8;
inline constexpr int png_colour_type_at = 9;
inline constexpr char png_grey = 0;
inline constexpr char png_palette = 3;
inline constexpr char png_grey_alpha = 4;
inline constexpr char png_colour_alpha = 6;

/// The orientation tag, 1 to 8, of an EXIF block. One that is cut short or has none gives 1.
[[nodiscard]] inline int exif_orientation(std::string_view exif) {
  constexpr std::size_t entry_size = 12;
  constexpr std::uint32_t orientation_tag = 0x112;
  const auto number = [&](std::size_t offset, int size) {
    return offset + size <= exif.size() ? number_at(exif, offset, size, exif.starts_with("MM")) : 0;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + index * entry_size;
    const std::uint32_t value = number(entry + 8, 2);
    if (number(entry, 2) == orientation_tag && value >= 1 && value <= 8) {
      return static_cast<int>(value);
    }
  }
  return 1;
}

[[nodiscard]] inline int inspect_png(std::string_view bytes) {
  const std::vector<PngChunk> chunks = split_png(bytes);
  require_pixel_limit(number_at(chunks.front().data, 0, 4), number_at(chunks.front().data, 4, 4));
  const auto exif = std::ranges::find(chunks, "eXIf", &PngChunk::type);
  return exif == chunks.end() ? 1 : exif_orientation(exif->data);
}

inline constexpr std::string_view jpeg_signature = "\xff\xd8";
inline constexpr std::string_view jpeg_scan = "\xff\xda";
inline constexpr std::string_view jpeg_end = "\xff\xd9";

/// Where the next segment starts. This passes over coded data with its stuffed zeros and restart
/// markers, and over padding and stray bytes.
[[nodiscard]] inline std::size_t find_jpeg_segment(std::string_view bytes, std::size_t offset) {
  constexpr std::uint32_t first_code = 0xc0;
  constexpr std::uint32_t first_restart = 0xd0;
  constexpr std::uint32_t last_restart = 0xd7;
  constexpr std::uint32_t padding = 0xff;
  for (;; ++offset) {
    offset = std::min(bytes.find('\xff', offset), bytes.size());
    const std::uint32_t code = number_at(bytes, offset + 1, 1);
    if (code >= first_code && code != padding && (code < first_restart || code > last_restart)) {
      return offset;
    }
  }
}

/// The segments between the signature and the end marker. A scan includes its coded data.
[[nodiscard]] inline std::vector<std::string_view> split_jpeg(std::string_view bytes) {
  std::vector<std::string_view> segments;
  std::size_t start = find_jpeg_segment(bytes, jpeg_signature.size());
  while (!bytes.substr(start).starts_with(jpeg_end)) {
    const std::size_t end = start + 2 + number_at(bytes, start + 2, 2);
    const std::size_t next = find_jpeg_segment(bytes, end);
    const bool is_scan = bytes.substr(start).starts_with(jpeg_scan);
    segments.push_back(bytes.substr(start, (is_scan ? next : end) - start));
    start = next;
  }
  return segments;
}

/// The file without what lies between its segments, which viewers skip and stb refuses.
[[nodiscard]] inline std::string without_stray_bytes(std::string_view jpeg) {
  std::string bytes(jpeg_signature);
  for (const std::string_view segment : split_jpeg(jpeg)) {
    bytes += segment;
  }
  return bytes.append(jpeg_end);
}

[[nodiscard]] inline int inspect_jpeg(std::string_view bytes) {
  constexpr std::string_view exif_marker = "\xff\xe1";
  constexpr std::string_view exif_prefix("Exif\0\0", 6);
  constexpr std::size_t marker_and_length = 4;
  int orientation = 1;
  for (const std::string_view segment : split_jpeg(bytes)) {
    if (segment.starts_with(jpeg_scan)) {
      return orientation;
    }
    const std::string_view content = segment.substr(std::min(marker_and_length, segment.size()));
    if (segment.starts_with(exif_marker) && content.starts_with(exif_prefix)) {
      orientation = exif_orientation(content.substr(exif_prefix.size()));
    }
  }
  fail("it holds no picture");
}

inline void inspect_bmp(std::string_view bytes) {
  const auto field = [&](std::size_t offset, int size) {
    return static_cast<std::int32_t>(number_at(bytes, offset, size, false));
  };
  const bool old_header = field(14, 4) == 12;
  const std::int64_t width = old_header ? field(18, 2) : field(18, 4);
  const std::int64_t height = old_header ? field(20, 2) : field(22, 4);
  const std::int64_t row_bytes = (width * field(old_header ? 24 : 28, 2) + 31) / 32 * 4;
  const double needed = field(10, 4) + 1.0 * row_bytes * std::abs(height);
  require(needed <= 1.0 * bytes.size(), "the file is cut short or run-length encoded");
}

/// Throws unless `bytes` is a whole PNG, JPEG or BMP file. Returns its EXIF orientation.
inline int inspect_image(std::string_view bytes) {
  if (bytes.starts_with(png_signature)) {
    return inspect_png(bytes);
  }
  if (bytes.starts_with(jpeg_signature)) {
    return inspect_jpeg(bytes);
  }
  require(bytes.starts_with("BM"), bytes.empty() ? "the file is empty" : "not a PNG, JPEG or BMP");
  inspect_bmp(bytes);
  return 1;
}

}  // namespace hades::detail
