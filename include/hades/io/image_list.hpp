// Finds the files of a segmentation data set: its images, their labels and their feature maps.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/class_list.hpp>
#include <hades/io/detail/images/data_folder.hpp>
#include <hades/io/image.hpp>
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
  std::filesystem::path legend_file;  ///< Where the class list is, or would be.
};

namespace detail {

[[nodiscard]] inline bool has_image_extension(const std::filesystem::path& path) {
  return std::ranges::count(image_extensions, extension_of(path)) > 0;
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

/// A path as a list spells it: perhaps in quotes, and with the backslashes of Windows.
[[nodiscard]] inline std::filesystem::path listed_path(std::string_view text) {
  std::string path(unquoted(trimmed(text)));
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(path).lexically_normal();
}

[[nodiscard]] inline bool leads_outside(const std::filesystem::path& path) {
  return path.empty() || path.is_absolute() || *path.begin() == "..";
}

struct PathPair {
  std::filesystem::path image;
  std::filesystem::path labels;
};

/// "IMAGE LABELS". Paths may hold separators, so the first ends at its image extension.
[[nodiscard]] inline std::optional<PathPair> split_pair(std::string_view line) {
  constexpr std::string_view separators = " \t,;";
  constexpr std::size_t longest_extension = std::string_view(".jpeg\"").size();
  for (std::size_t end = line.find_first_of(separators); end != std::string_view::npos;
       end = line.find_first_of(separators, end + 1)) {
    const std::size_t length = std::min(end, longest_extension);
    const std::string ending = lower_case(std::string(line.substr(end - length, length)));
    const auto ends_first = [&](std::string_view extension) {
      return ending.ends_with(extension) || ending.ends_with(std::string(extension) + '"');
    };
    if (std::ranges::any_of(image_extensions, ends_first)) {
      const std::size_t second = std::min(line.find_first_not_of(separators, end), line.size());
      const std::size_t last = line.find_last_not_of(separators);
      const PathPair pair{listed_path(line.substr(0, end)),
                          listed_path(line.substr(0, std::max(last + 1, second)).substr(second))};
      return has_image_extension(pair.labels) ? std::optional(pair) : std::nullopt;
    }
  }
  return std::nullopt;
}

/// Turns the lines of a list into files.
class ImageListReader {
 public:
  explicit ImageListReader(const std::filesystem::path& list)
      : list_(list), reader_(list), data_(find_data_folder(list)) {}

  [[nodiscard]] std::vector<ImageFiles> read_images() {
    std::vector<ImageFiles> images;
    bool is_first = true;
    while (const std::optional<std::string_view> line = reader_.next_line()) {
      const std::string_view text = trimmed(*line);
      if (text.find_first_not_of(",; \t") == std::string_view::npos || text.starts_with('#')) {
        continue;
      }
      if (std::optional<ImageFiles> files = find_files(text)) {
        images.push_back(std::move(*files));
      } else if (!is_first || !is_heading(text)) {
        fail_to_find(text);
      }
      is_first = false;
    }
    require(!images.empty(), list_.string(), ": the list names no images");
    return images;
  }

  /// Where the class list of the images that were read may lie, the likeliest folder first.
  [[nodiscard]] std::vector<std::filesystem::path> class_list_folders() const {
    std::vector<std::filesystem::path> folders;
    if (pair_base_) {
      folders.push_back(*pair_base_);
    }
    if (data_) {
      folders.insert(folders.end(), {data_->root, data_->labels()});
    }
    folders.push_back(list_.parent_path());
    return folders;
  }

  [[nodiscard]] Legend usual_classes() const { return data_ ? data_->layout.legend() : Legend{}; }

 private:
  /// A table's first row, such as "image,mask" or "image_path label_path".
  [[nodiscard]] static bool is_heading(std::string_view line) {
    const std::string text = lower_case(std::string(line));
    const std::size_t image = std::min(text.find("image"), text.find("img"));
    const std::size_t labels = std::min(text.find("label"), text.find("mask"));
    return text.find_first_of("./0123456789") == std::string::npos && image < labels &&
           labels != std::string::npos && text.find_first_of(" \t,;") != std::string::npos;
  }

  [[nodiscard]] std::optional<ImageFiles> find_files(std::string_view line) {
    if (data_) {
      const std::filesystem::path path = listed_path(line);
      for (const std::filesystem::path& name :
           {std::filesystem::path(line).lexically_normal(), path,
            path.lexically_relative(data_->layout.images)}) {
        if (std::optional<ImageFiles> files = find_named(name)) {
          return files;
        }
      }
    }
    const std::optional<PathPair> pair = split_pair(line);
    return pair ? find_pair(*pair) : std::nullopt;
  }

  /// `name` lies in the folder of images, with or without its extension.
  [[nodiscard]] std::optional<ImageFiles> find_named(std::filesystem::path name) const {
    if (leads_outside(name)) {
      return std::nullopt;
    }
    const std::filesystem::path as_written = data_->images() / name;
    const bool is_file_name = has_image_extension(name);
    if (is_file_name) {
      name.replace_extension();
    }
    const auto image = is_file_name && exists(status_of(as_written))
                           ? as_written
                           : find_image_file({(data_->images() / name).string()}, reader_);
    if (!image) {
      return std::nullopt;
    }
    const std::string stem = (data_->labels() / name).string();
    return ImageFiles{name.string(), *image,
                      find_image_file({stem, stem + "_GT"}, reader_).value_or(stem + ".png")};
  }

  /// Paths start at the list's folder or one above it. Published lists do so even after a '/'.
  [[nodiscard]] std::optional<ImageFiles> find_pair(PathPair pair) {
    if (!exists(status_of(pair.image)) && pair.image.is_absolute()) {
      pair = {pair.image.relative_path(), pair.labels.relative_path()};
    }
    for (const std::filesystem::path& base : folders_around(list_)) {
      const std::filesystem::path image = base / pair.image;
      if (exists(status_of(image))) {
        pair_base_ = pair_base_.value_or(base);
        return ImageFiles{name_of(image, base), image, base / pair.labels};
      }
    }
    return std::nullopt;
  }

  /// The path within the folder of images, or else within `base`, so that no two images share it.
  [[nodiscard]] std::string name_of(const std::filesystem::path& image,
                                    const std::filesystem::path& base) const {
    const auto whole = [](const std::filesystem::path& path) {
      return absolute(path.empty() ? "." : path).lexically_normal();
    };
    const std::filesystem::path stem = whole(image).replace_extension();
    for (const std::filesystem::path& folder :
         {data_ ? data_->images() : base, base, base / ".."}) {
      if (const auto name = stem.lexically_relative(whole(folder)); !leads_outside(name)) {
        return name.string();
      }
    }
    return stem.relative_path().string();
  }

  [[noreturn]] void fail_to_find(std::string_view line) const {
    if (const std::optional<PathPair> pair = split_pair(line)) {
      reader_.fail("there is no image ", excerpt(pair->image.string()),
                   " in this list's folder or the two above it");
    }
    if (!data_) {
      reader_.fail("there is no folder images/, Images/ or JPEGImages/ beside this list, and ",
                   excerpt(line), " is no pair of paths IMAGE LABELS");
    }
    if (leads_outside(listed_path(line))) {
      reader_.fail(excerpt(line), " is no name inside ", data_->images().string());
    }
    reader_.fail("there is no PNG, JPEG or BMP image ", excerpt(line), " in ",
                 data_->images().string());
  }

  std::filesystem::path list_;
  TextReader reader_;
  std::optional<DataFolder> data_;
  std::optional<std::filesystem::path> pair_base_;  ///< Where the first pair's paths start.
};

}  // namespace detail

/// Reads a list with a name, a file name or the paths "IMAGE LABELS" on each line; lines that start
/// with '#' are skipped. Beside a list of names lie images/, labels/ and a class list, or the
/// folders of MSRC or PASCAL VOC as published.
[[nodiscard]] inline ImageList read_image_list(const std::filesystem::path& path) {
  detail::ImageListReader reader(path);
  ImageList list;
  list.images = reader.read_images();
  list.legend = reader.usual_classes();
  const std::vector<std::filesystem::path> folders = reader.class_list_folders();
  list.legend_file = folders.front() / detail::own_class_list;
  for (const std::filesystem::path& folder : folders) {
    if (const auto found = detail::find_class_list(folder, path)) {
      list.legend_file = *found;
      list.legend = detail::read_class_list(*found, path, list.legend);
      break;
    }
  }
  return list;
}

/// The images of a list or a folder, or a single one.
[[nodiscard]] inline std::vector<ImageFiles> find_images(const std::filesystem::path& path) {
  if (!is_directory(detail::status_of(path))) {
    if (detail::has_image_extension(path)) {
      return {ImageFiles{path.stem().string(), path}};
    }
    return detail::ImageListReader(path).read_images();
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

namespace detail {

/// The folders in which these images and their labels lie, but for the one that also holds
/// `source`, their list. That one is the user's to work in.
[[nodiscard]] inline std::set<std::filesystem::path> data_folders(
    std::span<const ImageFiles> images, const std::filesystem::path& source) {
  std::set<std::filesystem::path> spellings;
  for (const ImageFiles& files : images) {
    spellings.insert(absolute(files.image).parent_path());
    if (!files.labels.empty()) {
      spellings.insert(absolute(files.labels).parent_path());
    }
  }
  std::set<std::filesystem::path> folders;
  for (const std::filesystem::path& spelling : spellings) {
    folders.insert(resolved(spelling));
  }
  folders.erase(resolved(absolute(source).parent_path()));
  if (is_directory(status_of(source))) {
    folders.insert(resolved(source));
  }
  return folders;
}

/// Adds each image's FOLDER/NAME.npy, or, where a folder holds no such files, its
/// FOLDER/LAYER/NAME.npy for every layer in the order of their names. Throws if one is missing.
inline void attach_feature_maps(std::span<ImageFiles> images,
                                std::span<const std::filesystem::path> folders) {
  for (const std::filesystem::path& folder : folders) {
    std::vector<std::filesystem::path> layers = folder_entries(folder);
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

}  // namespace detail

}  // namespace hades
