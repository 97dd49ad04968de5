// Decodes a label image to the grey levels, palette entries or colours that it stores.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/image.hpp>

namespace hades::detail {

/// A label image as its file has it, before a legend gives it meaning.
struct LabelFile {
  /// A PNG of `packed_grey` has 1, 2 or 4 bits, and its `palette` is the greys that these show as.
  enum class Kind : std::uint8_t { grey, packed_grey, palette, colour };

  /// A value that occurs, and how it looks.
  struct Shade {
    static constexpr int opaque = 255;

    int value = 0;
    Rgb colour{};
    std::optional<int> level{};  ///< Of a grey. In a file of 16 bits it may exceed the colour's.
    int alpha = opaque;
    int pixels = 0;
  };

  Kind kind = Kind::grey;
  Matrix<int> values{};         ///< Grey samples, places in `palette`, or else places in `shades`.
  std::vector<Shade> shades{};  ///< In the order of their values.
  std::vector<Rgb> palette{};
  bool has_alpha = false;
  int stretch = 1;     ///< The stored sample of a grey over its level.
  std::string name{};  ///< For messages.

  [[nodiscard]] bool all(std::predicate<const Shade&> auto test) const {
    return std::ranges::all_of(shades, test);
  }

  [[nodiscard]] bool is_grey() const {
    return all([](const Shade& shade) { return shade.level.has_value(); });
  }
};

using Shade = LabelFile::Shade;
using WidePixel = std::array<std::uint16_t, 4>;  ///< Red, green, blue and alpha.

inline constexpr Rgb black{0, 0, 0};
inline constexpr Rgb white{255, 255, 255};

[[nodiscard]] constexpr Rgb grey(int level) {
  const auto channel = static_cast<std::uint8_t>(level);
  return {channel, channel, channel};
}

[[nodiscard]] constexpr std::optional<int> level_of(Rgb colour) {
  return colour == grey(colour[0]) ? std::optional<int>(colour[0]) : std::nullopt;
}

/// Sets the looks of the shades from their `samples`. With 16 bits these are small numbers, or
/// bytes that were stretched to fill the range, or else rounded to their high byte.
inline void set_looks(LabelFile& file, const std::vector<WidePixel>& samples) {
  constexpr int full_stretch = 257;
  const auto is_stretched = [](const WidePixel& sample) {
    return std::all_of(sample.begin(), sample.end() - 1,
                       [](int channel) { return channel % full_stretch == 0; });
  };
  const auto narrow = [](int sample) { return sample > 255 ? sample >> 8 : sample; };
  file.stretch = std::ranges::all_of(samples, is_stretched) ? full_stretch : 1;
  for (std::size_t place = 0; place < samples.size(); ++place) {
    const auto [red, green, blue, alpha] = samples[place];
    Shade& shade = file.shades[place];
    const int shift = std::max({red, green, blue}) > 255 ? 8 : 0;
    std::transform(samples[place].begin(), samples[place].end() - 1, shade.colour.begin(),
                   [&](int channel) { return channel >> shift; });
    shade.alpha = narrow(alpha);
    if (red == green && green == blue) {
      shade.level = red / file.stretch;
    }
  }
}

[[nodiscard]] inline std::string chunk_data(const std::vector<PngChunk>& chunks,
                                            std::string_view type) {
  const auto chunk = std::ranges::find(chunks, type, &PngChunk::type);
  return chunk == chunks.end() ? "" : chunk->data;
}

/// The samples of a grey or palette PNG as they are stored. Both have the same layout, so a palette
/// file is decoded as a grey one. The decoder stretches samples to 16 bits, which is undone.
[[nodiscard]] inline LabelFile decode_samples(std::vector<PngChunk> chunks, int depth) {
  chunks.front().data[png_colour_type_at] = png_grey;
  std::erase_if(chunks, [](auto& chunk) { return chunk.type == "PLTE" || chunk.type == "tRNS"; });
  const auto samples = decode_pixels<std::array<std::uint16_t, 1>>(join_png(chunks));
  LabelFile file{.values = Matrix<int>(samples.rows(), samples.columns())};
  std::vector<int> counts(std::size_t{1} << depth);
  std::ranges::transform(samples.values(), file.values.values().begin(), [&](const auto& sample) {
    const int value = sample[0] >> (16 - depth);
    ++counts[value];
    return value;
  });
  for (int value = 0; value < std::ssize(counts); ++value) {
    if (counts[value] > 0) {
      file.shades.push_back({.value = value, .pixels = counts[value]});
    }
  }
  return file;
}

[[nodiscard]] inline LabelFile decode_palette_png(const std::vector<PngChunk>& chunks, int depth) {
  const std::string colours = chunk_data(chunks, "PLTE");
  const std::string alphas = chunk_data(chunks, "tRNS");
  LabelFile file = decode_samples(chunks, depth);
  file.kind = LabelFile::Kind::palette;
  file.has_alpha = !alphas.empty();
  file.palette.resize(colours.size() / 3);
  require(file.shades.back().value < std::ssize(file.palette), "a pixel lies outside its palette");
  std::copy_n(colours.begin(), 3 * file.palette.size(),
              reinterpret_cast<char*>(file.palette.data()));
  for (Shade& shade : file.shades) {
    shade.colour = file.palette[shade.value];
    shade.level = level_of(shade.colour);
    if (shade.value < std::ssize(alphas)) {
      shade.alpha = static_cast<std::uint8_t>(alphas[shade.value]);
    }
  }
  return file;
}

[[nodiscard]] inline LabelFile decode_grey_png(const std::vector<PngChunk>& chunks, int depth) {
  LabelFile file = decode_samples(chunks, depth);
  const int highest = (1 << depth) - 1;
  const int step = std::max(255 / highest, 1);
  if (depth < 8) {
    file.kind = LabelFile::Kind::packed_grey;
    for (int value = 0; value <= highest; ++value) {
      file.palette.push_back(grey(step * value));
    }
  }
  const std::string transparent = chunk_data(chunks, "tRNS");
  file.has_alpha = transparent.size() == 2;
  std::vector<WidePixel> samples;
  for (const Shade& shade : file.shades) {
    const auto level = static_cast<std::uint16_t>(step * shade.value);
    const bool is_clear =
        file.has_alpha && std::cmp_equal(number_at(transparent, 0, 2), shade.value);
    const std::uint16_t alpha = is_clear ? 0 : Shade::opaque;
    samples.push_back({level, level, level, alpha});
  }
  set_looks(file, samples);
  return file;
}

/// Numbers the pixels that differ, in the order in which they occur.
template <Channels Pixel>
[[nodiscard]] LabelFile decode_colours(std::string_view bytes) {
  constexpr std::size_t max_colours = 1 << 16;
  const Matrix<Pixel> pixels = decode_pixels<Pixel>(bytes);
  LabelFile file{LabelFile::Kind::colour, Matrix<int>(pixels.rows(), pixels.columns())};
  std::vector<WidePixel> samples;
  std::map<Pixel, int> places;
  auto last = places.end();
  std::ranges::transform(pixels.values(), file.values.values().begin(), [&](const Pixel& pixel) {
    if (last == places.end() || last->first != pixel) {
      last = places.try_emplace(pixel, places.size()).first;
      require(places.size() <= max_colours, "it has too many colours for a label image");
    }
    if (last->second == std::ssize(samples)) {
      samples.push_back({0, 0, 0, Shade::opaque});
      std::ranges::copy(pixel, samples.back().begin());
      file.shades.push_back({.value = last->second});
    }
    ++file.shades[last->second].pixels;
    return last->second;
  });
  set_looks(file, samples);
  return file;
}

[[nodiscard]] inline LabelFile decode_label_png(std::string_view bytes) {
  const std::vector<PngChunk> chunks = split_png(bytes);
  const int depth = static_cast<std::uint8_t>(chunks.front().data[png_depth_at]);
  const char type = chunks.front().data[png_colour_type_at];
  require(depth >= 1 && depth <= 16, "its header is damaged");
  if (type == png_grey || type == png_palette) {
    return type == png_grey ? decode_grey_png(chunks, depth) : decode_palette_png(chunks, depth);
  }
  LabelFile file = depth == 16 ? decode_colours<WidePixel>(bytes)
                               : decode_colours<std::array<std::uint8_t, 4>>(bytes);
  file.has_alpha =
      type == png_grey_alpha || type == png_colour_alpha || !chunk_data(chunks, "tRNS").empty();
  if (type == png_grey_alpha) {
    file.kind = LabelFile::Kind::grey;
  }
  return file;
}

/// The fourth byte of a BMP's pixels often means nothing, so only a PNG has alpha.
[[nodiscard]] inline LabelFile decode_label_file(std::string_view bytes) {
  require(!bytes.starts_with(jpeg_signature), "JPEG alters labels; save them as PNG or BMP");
  const int orientation = inspect_image(bytes);
  LabelFile file =
      bytes.starts_with(png_signature) ? decode_label_png(bytes) : decode_colours<Rgb>(bytes);
  file.values = upright(std::move(file.values), orientation);
  file.name = "the label image";
  return file;
}

[[nodiscard]] inline LabelFile read_label_file(const std::filesystem::path& path) {
  LabelFile file = decode_file(path, decode_label_file);
  file.name = path.string();
  return file;
}

}  // namespace hades::detail
