// Finds the files of a segmentation data set: its images, their labels and their feature maps.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/image.hpp>
#include <hades/io/legend.hpp>
#include <hades/io/text.hpp>

namespace hades {

struct ImageFiles {
  std::string name;  ///< Without its extension. It may hold subfolders.
  std::filesystem::path image;
  std::filesystem::path labels{};  ///< Where the labels are, or would be. Empty for a bare image.
  std::vector<std::filesystem::path> maps{};
};

struct ImageList {
  std::vector<ImageFiles> images;
  Legend legend;                      ///< Empty if the data set has none.
  std::filesystem::path legend_file;  ///< Where classes.txt is, or would be.
};

namespace detail {

struct FolderLayout {
  std::string_view images;
  std::string_view labels;
  Legend (*legend)();  ///< The classes when there is no classes.txt.
};

inline constexpr std::array<FolderLayout, 3> folder_layouts{{
    {"Images", "GroundTruth", msrc_legend},
    {"JPEGImages", "SegmentationClass", voc_legend},
    {"images", "labels", [] { return Legend{}; }},
}};

[[nodiscard]] inline bool has_image_extension(const std::filesystem::path& path) {
  return std::ranges::count(image_extensions, extension_of(path)) > 0;
}

/// The folder of the list, or one of the two above it, and how it is laid out.
[[nodiscard]] inline std::pair<std::filesystem::path, FolderLayout> find_layout(
    const std::filesystem::path& list) {
  for (const char* step : {"", "..", "../.."}) {
    const std::filesystem::path root = list.parent_path() / step;
    for (const bool with_labels : {true, false}) {
      for (const FolderLayout& layout : folder_layouts) {
        if (is_directory(status_of(root / layout.images)) &&
            (!with_labels || is_directory(status_of(root / layout.labels)))) {
          return {root, layout};
        }
      }
    }
  }
  fail(list.string(), ": there is no folder images/, Images/ or JPEGImages/ beside this list");
}

/// The file that is one of `stems` plus an image extension, if there is one.
[[nodiscard]] inline std::optional<std::filesystem::path> find_image_file(
    const std::vector<std::string>& stems, const TextReader& list) {
  std::optional<std::filesystem::path> found;
  for (const std::string& stem : stems) {
    for (const std::string_view extension : image_extensions) {
      std::string capitals(extension);
      std::ranges::transform(capitals, capitals.begin(),
                             [](char byte) { return upper_case(byte); });
      for (const std::filesystem::path path : {stem + std::string(extension), stem + capitals}) {
        if (!exists(status_of(path))) {
          continue;
        }
        if (found && !equivalent(path, *found)) {
          list.fail("both ", found->string(), " and ", path.string(), " fit this name");
        }
        found = path;
      }
    }
  }
  return found;
}

[[nodiscard]] inline ImageFiles find_files(std::string_view line, const std::filesystem::path& root,
                                           const FolderLayout& layout, const TextReader& list) {
  std::filesystem::path name = std::filesystem::path(line).lexically_normal();
  if (name.is_absolute() || *name.begin() == "..") {
    list.fail(excerpt(line), " is no name inside ", (root / layout.images).string());
  }
  const std::filesystem::path as_written = root / layout.images / name;
  const bool is_file_name = has_image_extension(name);
  if (is_file_name) {
    name.replace_extension();
  }
  const std::string image_stem = (root / layout.images / name).string();
  const auto image = is_file_name && exists(status_of(as_written))
                         ? as_written
                         : find_image_file({image_stem}, list);
  if (!image) {
    list.fail("there is no PNG, JPEG or BMP image ", excerpt(line), " in ",
              (root / layout.images).string());
  }
  const std::string stem = (root / layout.labels / name).string();
  return {name.string(), *image,
          find_image_file({stem, stem + "_GT"}, list).value_or(stem + ".png")};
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

}  // namespace detail

/// Reads a list of names or file names, one a line; lines that start with '#' are skipped. Beside
/// it lie images/, labels/ and classes.txt, or the folders of MSRC or PASCAL VOC as published.
[[nodiscard]] inline ImageList read_image_list(const std::filesystem::path& path) {
  TextReader reader(path);
  const auto [root, layout] = detail::find_layout(path);
  ImageList list;
  list.legend_file = root / "classes.txt";
  list.legend = exists(status_of(list.legend_file)) ? read_legend(TextReader(list.legend_file))
                                                    : layout.legend();
  while (const std::optional<std::string_view> line = reader.next_line()) {
    if (const std::string_view name = trimmed(*line); !name.empty() && !name.starts_with('#')) {
      list.images.push_back(detail::find_files(name, root, layout, reader));
    }
  }
  require(!list.images.empty(), path.string(), ": the list names no images");
  return list;
}

/// The images of a list or a folder, or a single one.
[[nodiscard]] inline std::vector<ImageFiles> find_images(const std::filesystem::path& path) {
  if (!is_directory(status_of(path))) {
    return detail::has_image_extension(path) ? std::vector{ImageFiles{path.stem().string(), path}}
                                             : read_image_list(path).images;
  }
  std::vector<ImageFiles> images;
  for (const std::filesystem::path& entry : detail::folder_entries(path)) {
    if (detail::has_image_extension(entry)) {
      images.push_back({entry.stem().string(), entry});
    }
  }
  require(!images.empty(), path.string(), ": the folder holds no PNG, JPEG or BMP image");
  return images;
}

/// Adds each image's FOLDER/NAME.npy, or, where a folder holds no such files, its
/// FOLDER/LAYER/NAME.npy for every layer in the order of their names. Throws if one is missing.
inline void attach_feature_maps(std::span<ImageFiles> images,
                                std::span<const std::filesystem::path> folders) {
  for (const std::filesystem::path& folder : folders) {
    std::vector<std::filesystem::path> layers = detail::folder_entries(folder);
    std::erase_if(layers, [](const auto& entry) { return !is_directory(status_of(entry)); });
    const auto lies_here = [&](const ImageFiles& files) {
      return exists(status_of(folder / (files.name + ".npy")));
    };
    if (layers.empty() || std::ranges::any_of(images, lies_here)) {
      layers = {folder};
    }
    for (ImageFiles& files : images) {
      for (const std::filesystem::path& layer : layers) {
        files.maps.push_back(layer / (files.name + ".npy"));
        require(exists(status_of(files.maps.back())), files.maps.back().string(),
                ": the feature map is missing");
      }
    }
  }
}

}  // namespace hades
