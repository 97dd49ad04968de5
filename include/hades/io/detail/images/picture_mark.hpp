// The mark by which a picture that hades predicted is told from a user's. It holds the checksum of
// the rest of the file, so a prediction that somebody has corrected counts as theirs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <string>
#include <string_view>

#include <hades/core/error.hpp>
#include <hades/io/detail/checksum.hpp>

namespace hades::detail {

[[nodiscard]] inline std::string big_endian_bytes(std::size_t number, int count) {
  std::string bytes;
  for (int byte = count - 1; byte >= 0; --byte) {
    bytes += static_cast<char>(number >> (8 * byte));
  }
  return bytes;
}

/// A text chunk for a PNG or a comment for a JPEG, and its place in the file.
struct PictureMark {
  std::size_t place = 0;
  std::string bytes;

  explicit PictureMark(std::string_view unmarked) {
    constexpr std::size_t after_png_header = 33;
    constexpr std::size_t after_jfif_header = 20;
    const std::string text = concatenate("predicted by hades ", std::hex, std::setw(8),
                                         std::setfill('0'), crc32(unmarked));
    if (unmarked.starts_with("\x89PNG")) {
      const std::string data = "Comment" + std::string(1, '\0') + text;
      place = after_png_header;
      bytes = big_endian_bytes(data.size(), 4) + "tEXt" + data +
              big_endian_bytes(crc32("tEXt" + data), 4);
    } else {
      place = after_jfif_header;
      bytes = "\xFF\xFE" + big_endian_bytes(2 + text.size(), 2) + text;
    }
  }
};

/// Takes what `encode_png` or `encode_jpeg` made.
[[nodiscard]] inline std::string marked_as_predicted(std::string picture) {
  const PictureMark mark(picture);
  return picture.insert(mark.place, mark.bytes);
}

[[nodiscard]] inline bool is_marked_as_predicted(std::string_view picture) {
  constexpr std::size_t signature_size = 4;
  const PictureMark shape(picture.substr(0, signature_size));
  return picture.size() > shape.place + shape.bytes.size() &&
         picture ==
             marked_as_predicted(std::string(picture).erase(shape.place, shape.bytes.size()));
}

}  // namespace hades::detail
