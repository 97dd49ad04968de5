// Decodes a label image to the grey levels, palette entries or colours that it stores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/image.hpp>

namespace hades {

/// A label image as its file has it, before a legend gives it meaning.
struct LabelFile {
  enum class Kind { grey, palette, colour };

  Kind kind = Kind::grey;
  Matrix<int> values{};        ///< Grey levels, or places in `palette`.
  std::vector<Rgb> palette{};  ///< For a colour file, the colours that occur.
  std::vector<int> counts{};   ///< How many pixels have each value.

  [[nodiscard]] std::vector<int> used_values() const {
    std::vector<int> used;
    for (int value = 0; value < std::ssize(counts); ++value) {
      if (counts[value] > 0) {
        used.push_back(value);
      }
    }
    return used;
  }

  [[nodiscard]] Rgb colour(int value) const {
    const auto level = static_cast<std::uint8_t>(value);
    return kind == Kind::grey ? Rgb{level, level, level} : palette[value];
  }
};

namespace detail {

inline constexpr Rgb white{255, 255, 255};

/// The samples of a grey or palette PNG as they are stored. Both have the same layout, so a palette
/// file is decoded as a grey one. The decoder stretches samples to 16 bits, which is undone.
[[nodiscard]] inline LabelFile decode_samples(std::vector<PngChunk> chunks) {
  LabelFile file;
  std::string& header = chunks.front().data;
  const int depth = header[png_depth_at];
  require(depth >= 1 && depth <= 16, "its header is damaged");
  if (header[png_colour_type_at] == png_palette) {
    header[png_colour_type_at] = png_grey;
    const auto colours = std::ranges::find(chunks, "PLTE", &PngChunk::type);
    require(colours != chunks.end(), "it has no palette");
    file.kind = LabelFile::Kind::palette;
    file.palette.resize(colours->data.size() / 3);
    std::copy_n(colours->data.begin(), 3 * file.palette.size(),
                reinterpret_cast<char*>(file.palette.data()));
  }
  if (file.kind == LabelFile::Kind::grey && depth == 1) {
    file = {.kind = LabelFile::Kind::palette, .palette = {Rgb{}, white}};
  }
  std::erase_if(chunks, [](auto& chunk) { return chunk.type == "PLTE" || chunk.type == "tRNS"; });
  const Matrix<std::uint16_t> samples = decode_pixels<std::uint16_t>(join_png(chunks));
  file.values.resize(samples.rows(), samples.columns());
  std::ranges::transform(samples.values(), file.values.values().begin(),
                         [&](int sample) { return sample >> (16 - depth); });
  return file;
}

[[nodiscard]] inline LabelFile index_colours(const Image& image) {
  constexpr std::size_t max_colours = 1 << 16;
  LabelFile file{LabelFile::Kind::colour, Matrix<int>(image.rows(), image.columns())};
  std::map<Rgb, int> places;
  auto last = places.end();
  std::ranges::transform(image.values(), file.values.values().begin(), [&](Rgb pixel) {
    if (last == places.end() || last->first != pixel) {
      last = places.try_emplace(pixel, places.size()).first;
      require(places.size() <= max_colours, "it has too many colours for a label image");
    }
    return last->second;
  });
  file.palette.resize(places.size());
  for (const auto& [colour, place] : places) {
    file.palette[place] = colour;
  }
  return file;
}

[[nodiscard]] inline LabelFile decode_label_file(std::string_view bytes) {
  require(!bytes.starts_with("\xff\xd8"), "JPEG alters labels; save them as PNG or BMP");
  const int orientation = inspect_image(bytes);
  constexpr std::size_t header_at = 16;
  constexpr char without_alpha = 3;
  const char type = bytes.starts_with(png_signature) ? bytes[header_at + png_colour_type_at] : 2;
  LabelFile file = (type & without_alpha) == png_grey || type == png_palette
                       ? decode_samples(split_png(bytes))
                       : index_colours(decode_pixels<Rgb>(bytes));
  file.values = upright(std::move(file.values), orientation);
  file.counts.resize(file.values.view().maxCoeff() + 1);
  for (const int value : file.values.values()) {
    ++file.counts[value];
  }
  require(file.kind == LabelFile::Kind::grey || file.counts.size() <= file.palette.size(),
          "a pixel lies outside its palette");
  return file;
}

}  // namespace detail

[[nodiscard]] inline LabelFile read_label_file(const std::filesystem::path& path) {
  return detail::decode_file(path, detail::decode_label_file);
}

}  // namespace hades
