// The folder of a segmentation data set: how it is laid out, and which file lists its classes.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <hades/io/class_list.hpp>
#include <hades/io/file.hpp>

namespace hades::detail {

struct FolderLayout {
  std::string_view images;
  std::string_view labels;
  Legend (*legend)();  ///< The classes when there is no class list.
};

inline constexpr std::array<FolderLayout, 4> folder_layouts{{
    {"Images", "GroundTruth", msrc_legend},
    {"JPEGImages", "SegmentationClassPNG", voc_legend},  // labelme has arrays in the next one.
    {"JPEGImages", "SegmentationClass", voc_legend},
    {"images", "labels", [] { return Legend{}; }},
}};

struct DataFolder {
  std::filesystem::path root;
  FolderLayout layout;

  [[nodiscard]] std::filesystem::path images() const { return root / layout.images; }
  [[nodiscard]] std::filesystem::path labels() const { return root / layout.labels; }
};

/// The folder of a list and the two above it.
[[nodiscard]] inline std::array<std::filesystem::path, 3> folders_around(
    const std::filesystem::path& list) {
  return {list.parent_path(), list.parent_path() / "..", list.parent_path() / "../.."};
}

[[nodiscard]] inline std::optional<DataFolder> find_data_folder(const std::filesystem::path& list) {
  for (const std::filesystem::path& root : folders_around(list)) {
    std::optional<DataFolder> unlabelled;
    for (const FolderLayout& layout : folder_layouts) {
      const DataFolder folder{root, layout};
      if (!is_directory(status_of(folder.images()))) {
        continue;
      }
      if (is_directory(status_of(folder.labels()))) {
        return folder;
      }
      unlabelled = folder;
    }
    if (unlabelled) {
      return unlabelled;
    }
  }
  return std::nullopt;
}

/// What a folder holds, sorted by name. Hidden files are left out.
[[nodiscard]] inline std::vector<std::filesystem::path> folder_entries(
    const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::filesystem::path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) {
      entries.push_back(entry.path());
    }
  }
  require(!error, folder.string(), ": cannot read: ", error.message());
  std::ranges::sort(entries);
  return entries;
}

inline constexpr std::string_view own_class_list = "classes.txt";

/// What class lists are called, in lower case and without punctuation.
inline constexpr std::string_view class_list_stems =
    "classes class classnames classlist classdict classmap classids classlabels classestxt "
    "predefinedclasses labels label labelnames labellist labelmap labelcolors labelcolours "
    "categories legend names obj colormap meta datasetmeta";
inline constexpr std::string_view line_extensions = ".txt .csv .tsv .names";
inline constexpr std::string_view nested_extensions = ".json .yaml .yml .pbtxt .xml";

[[nodiscard]] inline bool has_lines(const std::filesystem::path& file) {
  return is_among(extension_of(file), line_extensions);
}

[[nodiscard]] inline bool is_named_like_class_list(const std::filesystem::path& file) {
  std::string stem = lower_case(file.stem().string());
  std::erase_if(stem, [](char byte) { return is_among({&byte, 1}, "_ - .") || is_blank(byte); });
  return is_among(stem, class_list_stems) &&
         (has_lines(file) || is_among(extension_of(file), nested_extensions));
}

/// The files that may list a folder's classes: classes.txt alone if it is there, and otherwise
/// those that can be read first.
[[nodiscard]] inline std::vector<std::filesystem::path> class_list_candidates(
    const std::filesystem::path& folder, const std::filesystem::path& image_list) {
  if (exists(status_of(folder / own_class_list))) {
    return {folder / own_class_list};
  }
  const std::filesystem::path place = folder.empty() ? "." : folder;
  if (!is_directory(status_of(place))) {
    return {};
  }
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& entry : folder_entries(place)) {
    if (is_named_like_class_list(entry) && resolved(entry) != resolved(image_list)) {
      files.push_back(folder / entry.filename());
    }
  }
  std::ranges::sort(files, {}, [](const auto& file) { return std::pair(!has_lines(file), file); });
  return files;
}

/// Whether `listed` only repeats the usual names. Lists for detection leave out the background.
[[nodiscard]] inline bool repeats(const Legend& listed, const Legend& usual) {
  if (usual.empty() || listed.has_colours() || !listed.voids.empty()) {
    return false;
  }
  const std::span objects = std::span(usual.classes).subspan(1);
  const bool lacks_background = usual[0].name == "background" && listed.size() == objects.size();
  const bool is_whole =
      listed.size() == usual.size() && listed.classes.back().index == usual.classes.back().index;
  return (lacks_background || is_whole) &&
         std::ranges::equal(std::span(listed.classes).last(objects.size()), objects, {},
                            &LegendEntry::name, &LegendEntry::name);
}

/// Reads what `find_class_list` found. The classes that are `usual` for the layout never stand in
/// for a list that cannot be read.
[[nodiscard]] inline Legend read_class_list(const std::filesystem::path& file,
                                            const std::filesystem::path& image_list,
                                            const Legend& usual) {
  if (!has_lines(file)) {
    require(usual.empty(), file.string(), ": this may list the classes, in a form that hades does ",
            "not read; write them into ", own_class_list, ", a line INDEX NAME for each");
    return {};
  }
  Legend legend = read_legend(TextReader(file));
  for (const std::filesystem::path& other : class_list_candidates(file.parent_path(), image_list)) {
    require(other == file || !has_lines(other) || read_legend(TextReader(other)) == legend,
            file.string(), " and ", other.string(), " list different classes; name the right one ",
            own_class_list);
  }
  return file.filename() != own_class_list && repeats(legend, usual) ? usual : legend;
}

/// The class list in `folder`: classes.txt, or else a file with one of the names that annotation
/// tools give it. `image_list` is never taken for it.
[[nodiscard]] inline std::optional<std::filesystem::path> find_class_list(
    const std::filesystem::path& folder, const std::filesystem::path& image_list = {}) {
  const std::vector<std::filesystem::path> files = class_list_candidates(folder, image_list);
  return files.empty() ? std::nullopt : std::optional(files.front());
}

}  // namespace hades::detail
