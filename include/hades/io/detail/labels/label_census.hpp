// Counts the pixels of a data set's label files by what they mean, to tell what is amiss with them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <hades/io/label_image.hpp>

namespace hades::detail {

class LabelCensus {
 public:
  LabelCensus() = default;

  /// Throws if a file has a value that means nothing.
  LabelCensus(std::span<const LabelFile> files, std::span<const LabelReading> readings,
              const Legend& legend) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      require_distinct_canvas(files[index], readings[index], legend);
      for (const Shade& shade : files[index].shades) {
        add(shade, files[index], readings[index], legend);
      }
    }
  }

  [[nodiscard]] int classes_seen() const { return static_cast<int>(labels_seen_.size()); }
  [[nodiscard]] std::int64_t void_pixels() const { return void_pixels_; }

  /// Whether the grey level 255 occurs as void.
  [[nodiscard]] bool has_void_index() const { return has_void_index_; }

  /// What there is where fewer than two classes occur, and what may have become of the others.
  [[nodiscard]] std::string describe_lack(const Legend& legend) const {
    std::string text =
        labels_seen_.empty()
            ? "no class occurs in the label files"
            : concatenate("only the class ", excerpt(legend[*labels_seen_.begin()].name),
                          " occurs in the label files");
    if (void_pixels_ > 0) {
      text += concatenate(", and ", void_pixels_, " pixels are void");
    }
    if (has_void_index_) {
      text += "; if 255 is a class, list it as '255 NAME'";
    }
    return text;
  }

  /// A line for each colour that no class has, as far as they are few.
  [[nodiscard]] std::vector<std::string> describe_unlisted() const {
    constexpr std::size_t most_shown = 10;
    std::vector<std::string> lines;
    for (const auto& [colour, total] : unlisted_) {
      if (lines.size() == most_shown) {
        lines.push_back(
            concatenate(unlisted_.size() - most_shown, " more colours belong to no class"));
        break;
      }
      lines.push_back(concatenate("no class has the colour ", +colour[0], ' ', +colour[1], ' ',
                                  +colour[2], "; its ", total.pixels,
                                  " pixels count as void (first in ", total.first_file, ')'));
    }
    return lines;
  }

 private:
  struct Unlisted {
    std::string first_file;
    std::int64_t pixels = 0;
  };

  void add(const Shade& shade, const LabelFile& file, LabelReading reading, const Legend& legend) {
    const std::optional<int> label = label_of(shade, file, reading, legend);
    if (label && *label != void_label) {
      labels_seen_.insert(*label);
      return;
    }
    void_pixels_ += shade.pixels;
    if (!label) {
      unlisted_.try_emplace(shade.colour, Unlisted{file.name}).first->second.pixels += shade.pixels;
    } else if (reading == LabelReading::levels && shade.level == void_index) {
      has_void_index_ = legend.label_of_index(void_index) == void_label;
    }
  }

  std::set<int> labels_seen_;
  std::int64_t void_pixels_ = 0;
  bool has_void_index_ = false;
  std::map<Rgb, Unlisted> unlisted_;
};

}  // namespace hades::detail
