// Pictures and true labels, read from a data set's files.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <hades/core/detail/digest.hpp>
#include <hades/core/detail/gather.hpp>
#include <hades/exec/threads.hpp>
#include <hades/io/detail/labels/label_census.hpp>
#include <hades/io/image_list.hpp>
#include <hades/io/label_image.hpp>
#include <hades/io/npy.hpp>
#include <hades/vision/picture.hpp>
#include <hades/workflow/detail/same_copies.hpp>
#include <hades/workflow/segmentation/options.hpp>

namespace hades {

/// The feature maps must have these numbers of channels, if any are given.
[[nodiscard]] inline Picture read_picture(const ImageFiles& files,
                                          std::span<const int> map_channels = {}) {
  Picture picture{read_image(files.image)};
  for (std::size_t layer = 0; layer < files.maps.size(); ++layer) {
    picture.maps.push_back(
        layer < map_channels.size()
            ? read_feature_map(files.maps[layer], picture.image, map_channels[layer])
            : read_feature_map(files.maps[layer], picture.image));
  }
  return picture;
}

/// The images of one or more lists, each known to have its label file and feature maps.
class LabelledImages {
 public:
  /// With `expected` classes, those of a model, the lists need no class list of their own. Every
  /// label file is read once here, since what one means can depend on the others.
  explicit LabelledImages(const std::vector<std::filesystem::path>& lists,
                          const ImageSources& sources, Legend expected = {},
                          const Threads& threads = Threads{})
      : legend_(std::move(expected)), sources_(sources) {
    require<OptionError>(!lists.empty(), "no list of images was given");
    first_list_ = lists.front();
    const bool is_scored = !legend_.empty();
    for (const std::filesystem::path& path : lists) {
      ImageList list = read_image_list(path);
      legend_files_.push_back(list.legend_file);
      adopt_legend(list.legend, path, &path == lists.data());
      folders_.merge(detail::data_folders(list.images, path));
      drop_unlabelled(list.images, path);
      images_.insert(images_.end(), list.images.begin(), list.images.end());
    }
    detail::attach_feature_maps(images_, sources.feature_maps);
    survey_labels(threads);
    if (is_scored && census_.void_pixels() > 0 && census_.classes_seen() < 2) {
      sources_.warn(concatenate(lists.front().string(), ": ", census_.describe_lack(legend_)));
    }
  }

  /// Also throws unless there are two classes to tell apart. Labels that were misread, or saved
  /// wrongly, often leave just one, and a model of one class scores 100%.
  [[nodiscard]] static LabelledImages for_training(const std::vector<std::filesystem::path>& lists,
                                                   const ImageSources& sources,
                                                   const Threads& threads = Threads{}) {
    LabelledImages images(lists, sources, {}, threads);
    const detail::LabelCensus& census = images.census_;
    const bool has_only_one = images.legend_.size() == 1 && census.void_pixels() == 0;
    require(census.classes_seen() >= 2 || has_only_one, lists.front().string(),
            ": training needs two classes, but ", census.describe_lack(images.legend_));
    for (const LegendEntry& entry : images.legend_) {
      if (detail::sounds_void(entry.name)) {
        sources.warn(concatenate(detail::excerpt(entry.name),
                                 " is learned and scored as a class; name it ", void_name,
                                 " to leave its pixels out"));
      }
    }
    return images;
  }

  [[nodiscard]] int size() const { return static_cast<int>(images_.size()); }
  [[nodiscard]] std::span<const ImageFiles> files() const { return images_; }
  [[nodiscard]] const Legend& legend() const { return legend_; }
  [[nodiscard]] const ImageSources& sources() const { return sources_; }

  /// Where each list's class list is, or would be.
  [[nodiscard]] std::span<const std::filesystem::path> class_lists() const { return legend_files_; }
  /// The `data_folders` of all lists.
  [[nodiscard]] const std::set<std::filesystem::path>& folders() const { return folders_; }

  /// Collective. Throws unless every rank has the same classes, and the same files in the same
  /// order.
  void require_same_copies(const Group& group, const Threads& threads) const {
    if (group.size() == 1) {
      return;
    }
    detail::require_same_copies(group, first_list_, digest_of_names());
    detail::require_same_copies(group, legend_files_.front(), digest_of_legend());
    std::vector<std::filesystem::path> paths;
    for (const ImageFiles& files : images_) {
      paths.insert(paths.end(), {files.image, files.labels});
      paths.insert(paths.end(), files.maps.begin(), files.maps.end());
    }
    std::vector<std::uint64_t> digests(paths.size());
    threads.for_each(static_cast<int>(paths.size()), [&](int index, int /*worker*/) {
      detail::Digest digest;
      digest.add(read_file(paths[index]));
      digests[index] = digest.value();
    });
    detail::require_same_copies(group, paths, digests);
  }

  [[nodiscard]] Labelling read_labels(int index) const {
    detail::LabelFile file = detail::read_label_file(images_[index].labels);
    return detail::label_pixels(std::move(file), readings_[index], legend_);
  }

  /// Calls use(position, graph, counts) for each image of this rank's share, where graph =
  /// graph_of(its files) and `counts` is from `count_labels`.
  void for_each(const Threads& threads, auto&& graph_of, auto&& use,
                const Group& group = {}) const {
    const Share share = group.share();
    threads.for_each(share.size(size()), [&](int position, int /*worker*/) {
      const int index = share.number(position);
      auto graph = graph_of(images_[index]);
      const Labelling truth = read_labels(index);
      const int classes = static_cast<int>(legend_.size());
      Matrix<int> counts =
          detail::blaming([&] { return count_labels(graph.superpixels, truth.labels, classes); },
                          images_[index].labels.string());
      use(position, std::move(graph), std::move(counts));
    });
  }

 private:
  [[nodiscard]] std::uint64_t digest_of_names() const {
    detail::Digest digest;
    for (const ImageFiles& files : images_) {
      digest.add(files.name);
      digest.add(files.maps.size());
    }
    return digest.value();
  }

  [[nodiscard]] std::uint64_t digest_of_legend() const {
    detail::Digest digest;
    for (const std::vector<LegendEntry>& entries : {legend_.classes, legend_.voids}) {
      for (const auto& [index, name, colour] : entries) {
        const auto [red, green, blue] = colour.value_or(Rgb{});
        digest.add(concatenate(index, ' ', colour.has_value(), red, green, blue, name));
      }
    }
    return digest.value();
  }

  /// What the model or any of the lists declares void is void in all of them.
  void adopt_legend(const Legend& found, const std::filesystem::path& list, bool is_first) {
    require(!found.empty() || !legend_.empty(), list.string(),
            ": there is no classes.txt beside the folder of images");
    if (found.empty()) {
      return;
    }
    const auto same = [&](const LegendEntry& known, const LegendEntry& listed) {
      return known.index == listed.index && detail::spells(known.name, listed.name) &&
             (is_first || known.colour == listed.colour);
    };
    require(legend_.empty() || std::ranges::equal(legend_, found, same), list.string(),
            ": its classes differ from those of ", is_first ? "the model" : "the first list");
    legend_.classes = found.classes;
    for (const LegendEntry& entry : found.voids) {
      legend_.declare_void(entry.index, entry.colour);
    }
  }

  void drop_unlabelled(std::vector<ImageFiles>& images, const std::filesystem::path& list) const {
    std::vector<std::filesystem::path> missing;
    const std::size_t listed = images.size();
    std::erase_if(images, [&](const ImageFiles& files) {
      const bool is_missing = !exists(detail::status_of(files.labels));
      if (is_missing) {
        missing.push_back(files.labels);
      }
      return is_missing;
    });
    if (missing.empty()) {
      return;
    }
    const auto fault = [&](const std::filesystem::path& file) {
      return concatenate(file.string(), ": the label file is missing (", missing.size(),
                         " missing of ", listed, " in ", list.string(), ')');
    };
    require(!images.empty(), fault(missing.front()));
    require(sources_.skip_unlabelled, fault(missing.front()),
            "; --skip-unlabelled leaves such images out");
    for (const std::filesystem::path& file : missing) {
      sources_.warn(fault(file) + "; its image is left out");
    }
  }

  void survey_labels(const Threads& threads) {
    std::vector<detail::LabelFile> files(images_.size());
    threads.for_each(size(), [&](int index, int /*worker*/) {
      files[index] = detail::read_label_file(images_[index].labels);
      files[index].values = {};
    });
    readings_ = detail::choose_readings(files, legend_);
    census_ = detail::LabelCensus(files, readings_, legend_);
    if (census_.has_void_index()) {  // A model keeps this for test sets too small to show it.
      legend_.declare_void(void_index);
    }
    for (const std::string& warning : census_.describe_unlisted()) {
      sources_.warn(warning);
    }
  }

  std::vector<ImageFiles> images_;
  Legend legend_;
  std::vector<std::filesystem::path> legend_files_;
  std::filesystem::path first_list_;
  std::set<std::filesystem::path> folders_;
  ImageSources sources_;
  std::vector<detail::LabelReading> readings_;  ///< Of each image's label file.
  detail::LabelCensus census_;
};

}  // namespace hades
