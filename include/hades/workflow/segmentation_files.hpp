// Pictures and true labels, read from a data set's files.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <hades/core/gather.hpp>
#include <hades/exec/threads.hpp>
#include <hades/io/image_list.hpp>
#include <hades/io/label_image.hpp>
#include <hades/io/npy.hpp>
#include <hades/vision/appearance.hpp>

namespace hades {

/// How a job finds and reads its files. None of it is kept in a model.
struct ImageSources {
  std::vector<std::filesystem::path> feature_maps{};  ///< Folders; see `attach_feature_maps`.
  std::filesystem::path cache{};                      ///< A folder that keeps extracted features.
  bool skip_unlabelled = false;  ///< Leave out, with a warning, any image that has no label file.
  /// Called on the job's own thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

namespace detail {

/// Whether a map's last two axes have the image's proportions and its first two are far from them.
[[nodiscard]] inline bool has_channels_first(const FeatureMap& map, const Image& image) {
  const auto distortion = [&](double rows, double columns) {
    return std::abs(std::log2(rows / columns * image.columns() / image.rows()));
  };
  return std::min(map.columns, map.channels()) >= 4 && distortion(map.rows, map.columns) > 2 &&
         distortion(map.columns, map.channels()) < 1;
}

}  // namespace detail

/// The feature maps must have these numbers of channels, if any are given.
[[nodiscard]] inline Picture read_picture(const ImageFiles& files,
                                          std::span<const int> map_channels = {}) {
  Picture picture{read_image(files.image)};
  for (std::size_t layer = 0; layer < files.maps.size(); ++layer) {
    const FeatureMap& map = picture.maps.emplace_back(read_feature_map(files.maps[layer]));
    const std::string shape = concatenate(files.maps[layer].string(), ": its shape is ", map.rows,
                                          " x ", map.columns, " x ", map.channels());
    require(!detail::has_channels_first(map, picture.image), shape,
            ", which has the channels first; expected rows x columns x channels");
    if (layer < map_channels.size()) {
      require(map.channels() == map_channels[layer], shape, ", expected ", map_channels[layer],
              " channels as in the first training image's map");
    }
  }
  return picture;
}

/// The images of one or more lists, each known to have its label file and feature maps.
class LabelledImages {
 public:
  /// With `expected` classes, those of a model, the lists need no classes.txt of their own.
  explicit LabelledImages(const std::vector<std::filesystem::path>& lists,
                          const ImageSources& sources, Legend expected = {})
      : LabelledImages(lists, sources, std::move(expected), Use::scoring) {}

  /// An image without labels adds nothing to training. So if at most 1% of a list's label files are
  /// missing, their images are left out with a warning. More suggests a broken data set.
  [[nodiscard]] static LabelledImages for_training(const std::vector<std::filesystem::path>& lists,
                                                   const ImageSources& sources) {
    return {lists, sources, {}, Use::training};
  }

  [[nodiscard]] int size() const { return static_cast<int>(images_.size()); }
  [[nodiscard]] std::span<const ImageFiles> files() const { return images_; }
  [[nodiscard]] const Legend& legend() const { return legend_; }
  [[nodiscard]] const ImageSources& sources() const { return sources_; }

  /// Every file that the lists lead to, none of which an output may replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const {
    std::vector<std::filesystem::path> all = legend_files_;
    for (const ImageFiles& files : images_) {
      all.insert(all.end(), {files.image, files.labels});
      all.insert(all.end(), files.maps.begin(), files.maps.end());
    }
    return all;
  }

  [[nodiscard]] Labelling read_labels(int index) const {
    LabelFile file = read_label_file(images_[index].labels);
    return detail::blaming([&] { return interpret_labels(std::move(file), legend_, grey_masks_); },
                           images_[index].labels.string());
  }

  /// Calls use(position, graph, counts) for each image of this rank's share, where graph =
  /// graph_of(its files) and `counts` is from `count_labels`. Then warns of colours that no class
  /// has.
  void for_each(const Threads& threads, auto&& graph_of, auto&& use,
                const Group& group = {}) const {
    const Share share = group.share();
    std::vector<Unlisted> unlisted;
    std::mutex adding;
    threads.for_each(share.size(size()), [&](int position, int /*worker*/) {
      const int index = share.number(position);
      auto graph = graph_of(images_[index]);
      const Labelling truth = read_labels(index);
      const int classes = static_cast<int>(legend_.size());
      Matrix<int> counts =
          detail::blaming([&] { return count_labels(graph.superpixels, truth.labels, classes); },
                          images_[index].labels.string());
      use(position, std::move(graph), std::move(counts));
      const std::lock_guard lock(adding);
      for (const auto& [colour, pixels] : truth.unlisted) {
        unlisted.push_back({colour, index, pixels});
      }
    });
    warn_of(gather_arrays(group, unlisted));
  }

 private:
  enum class Use : std::uint8_t { training, scoring };

  /// Pixels of a colour that no class has, and the first image with any.
  struct Unlisted {
    Rgb colour;
    int image;
    std::int64_t pixels;
  };

  LabelledImages(const std::vector<std::filesystem::path>& lists, const ImageSources& sources,
                 Legend expected, Use use)
      : legend_(std::move(expected)), sources_(sources) {
    require<OptionError>(!lists.empty(), "no list of images was given");
    for (const std::filesystem::path& path : lists) {
      ImageList list = read_image_list(path);
      legend_files_.push_back(list.legend_file);
      adopt_legend(list.legend, path, &path == lists.data());
      drop_unlabelled(list.images, path, use);
      images_.insert(images_.end(), list.images.begin(), list.images.end());
    }
    attach_feature_maps(images_, sources.feature_maps);
    grey_masks_ = are_grey_masks(images_ | std::views::transform(&ImageFiles::labels), legend_);
  }

  void adopt_legend(const Legend& found, const std::filesystem::path& list, bool is_first) {
    require(!found.empty() || !legend_.empty(), list.string(),
            ": there is no classes.txt beside the folder of images");
    if (found.empty()) {
      return;
    }
    const auto same = [&](const LegendEntry& one, const LegendEntry& other) {
      return one.index == other.index && one.name == other.name &&
             (is_first || one.colour == other.colour);
    };
    require(legend_.empty() || std::ranges::equal(legend_, found, same), list.string(),
            ": its classes differ from those of ", is_first ? "the model" : "the first list");
    legend_ = found;
  }

  void drop_unlabelled(std::vector<ImageFiles>& images, const std::filesystem::path& list,
                       Use use) const {
    std::vector<std::filesystem::path> missing;
    const std::size_t listed = images.size();
    std::erase_if(images, [&](const ImageFiles& files) {
      const bool is_missing = !exists(status_of(files.labels));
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
    const bool are_tolerated = use == Use::training && 100 * missing.size() <= listed;
    require(!images.empty(), fault(missing.front()));
    require(are_tolerated || sources_.skip_unlabelled, fault(missing.front()),
            "; --skip-unlabelled leaves such images out");
    for (const std::filesystem::path& file : missing) {
      sources_.warn(fault(file) + "; its image is left out");
    }
  }

  void warn_of(const std::vector<std::vector<Unlisted>>& of_ranks) const {
    constexpr std::size_t most_shown = 10;
    std::map<Rgb, Unlisted> totals;
    for (const auto& [colour, image, pixels] : std::views::join(of_ranks)) {
      Unlisted& total = totals.try_emplace(colour, Unlisted{colour, image, 0}).first->second;
      total.image = std::min(total.image, image);
      total.pixels += pixels;
    }
    std::size_t shown = 0;
    for (const auto& [colour, total] : totals) {
      if (shown++ == most_shown) {
        sources_.warn(concatenate(totals.size() - most_shown, " more colours belong to no class"));
        break;
      }
      sources_.warn(concatenate("no class has the colour ", +colour[0], ' ', +colour[1], ' ',
                                +colour[2], "; its ", total.pixels,
                                " pixels count as void (first in ",
                                images_[total.image].labels.string(), ')'));
    }
  }

  std::vector<ImageFiles> images_;
  Legend legend_;
  std::vector<std::filesystem::path> legend_files_;
  ImageSources sources_;
  bool grey_masks_ = false;
};

}  // namespace hades
