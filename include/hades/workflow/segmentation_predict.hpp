// Applies a segmentation model to files: label images, overlays and scores.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/workflow/segmentation_model.hpp>

namespace hades {

/// The image with each pixel tinted by its class, and white lines between classes. Void is dark.
[[nodiscard]] inline Image overlay(Image image, const LabelImage& labels, const Legend& legend) {
  require(image.rows() == labels.rows() && image.columns() == labels.columns(),
          "an overlay needs labels of the image's size");
  for (int row = 0; row < image.rows(); ++row) {
    for (int column = 0; column < image.columns(); ++column) {
      const int label = labels(row, column);
      const bool on_border = (row > 0 && labels(row - 1, column) != label) ||
                             (column > 0 && labels(row, column - 1) != label);
      const Rgb tint = label == void_label ? Rgb{} : legend[label].shown_colour();
      for (int channel = 0; channel < 3; ++channel) {
        std::uint8_t& value = image(row, column)[channel];
        value = on_border ? 255 : (2 * value + 3 * tint[channel]) / 5;
      }
    }
  }
  return image;
}

/// A model, which must outlive this, applied to files through the feature cache.
class FilePredictor {
 public:
  FilePredictor(const SegmentationModel& model, const std::filesystem::path& cache)
      : model_(model), extract_(model.encoder().extractor, cache) {}

  struct Prediction {
    Superpixels superpixels;
    std::vector<int> labels;  ///< One per superpixel.

    [[nodiscard]] LabelImage pixels() const { return paint(superpixels, labels); }
  };

  [[nodiscard]] Prediction operator()(const ImageFiles& files) const {
    ImageGraph image = model_.encoder().completed(extract_(files));
    return {std::move(image.superpixels), model_.label(image.graph)};
  }

 private:
  const SegmentationModel& model_;
  FileExtractor extract_;
};

struct SegmentationScores {
  ConfusionMatrix pixels;
  std::vector<std::optional<double>> image_accuracies;  ///< None for an image that is all void.
};

/// Scores every labelled pixel. `images` must have the model's classes.
[[nodiscard]] inline SegmentationScores evaluate(const SegmentationModel& model,
                                                 const LabelledImages& images,

                                                 const Threads& threads = Threads{}) {
  require(images.legend().size() == model.legend().size(), "the images have ",
          images.legend().size(), " classes, but the model has ", model.legend().size());
  SegmentationScores scores{ConfusionMatrix(model.crf().labels()), {}};
  scores.image_accuracies.resize(images.size());
  std::mutex adding;
  images.for_each(
      threads, FilePredictor(model, images.sources().cache),
      [&](int index, const FilePredictor::Prediction& found, const Matrix<int>& counts) {
        const ConfusionMatrix confusion = pixel_confusion(counts, found.labels);
        if (confusion.total() > 0) {
          scores.image_accuracies[index] = confusion.accuracy();
        }
        const std::lock_guard lock(adding);
        scores.pixels += confusion;
      });
  return scores;
}

struct PredictionFolder {
  std::filesystem::path path{};
  bool overlays = false;

  [[nodiscard]] std::filesystem::path labels_of(const ImageFiles& files) const {
    return path / (files.name + ".png");
  }
  [[nodiscard]] std::filesystem::path overlay_of(const ImageFiles& files) const {
    return path / "overlays" / (files.name + ".jpg");
  }
};

namespace detail {

/// Makes the folders, and throws if an output cannot be written, or would replace an image, a true
/// label image or another image's output.
inline void prepare_outputs(std::span<const ImageFiles> images, const PredictionFolder& folder) {
  std::map<std::filesystem::path, std::filesystem::path> users;  // A file, and the image it is for.
  for (const ImageFiles& files : images) {
    users[weakly_canonical(absolute(files.image))].clear();
    if (!files.labels.empty()) {
      users[weakly_canonical(absolute(files.labels))].clear();
    }
  }
  const auto claim = [&](const std::filesystem::path& output, const ImageFiles& files) {
    make_folder(output.parent_path());
    const auto& user =
        users.try_emplace(weakly_canonical(absolute(output)), files.image).first->second;
    require<OptionError>(!user.empty(), output.string(),
                         ": this file belongs to the data, so it cannot be an output");
    require(user == files.image, output.string(), ": both ", user.string(), " and ",
            files.image.string(), " would be written to this file");
    require_writable(output);
  };
  for (const ImageFiles& files : images) {
    claim(folder.labels_of(files), files);
    if (folder.overlays) {
      claim(folder.overlay_of(files), files);
    }
  }
}

}  // namespace detail

/// Writes NAME.png of class indices, and overlays/NAME.jpg if asked, for a list, a folder of images
/// or one image. No file is written until every image has been labelled. Returns their number.
inline int predict_files(const SegmentationModel& model, const std::filesystem::path& data,
                         const PredictionFolder& folder, const ImageSources& sources = {},
                         const Threads& threads = Threads{}) {
  std::vector<ImageFiles> images = find_images(data);
  attach_feature_maps(images, sources.feature_maps);
  detail::prepare_outputs(images, folder);
  const int count = static_cast<int>(images.size());

  const FilePredictor predict(model, sources.cache);
  std::vector<std::string> label_files(count);
  threads.for_each(count, [&](int index, int /*worker*/) {
    label_files[index] = encode_labels(predict(images[index]).pixels(), model.legend());
  });
  threads.for_each(count, [&](int index, int /*worker*/) {
    const ImageFiles& files = images[index];
    write_file(folder.labels_of(files), label_files[index]);
    if (folder.overlays) {
      const LabelImage labels =
          interpret_labels(detail::decode_label_file(label_files[index]), model.legend()).labels;
      write_file(folder.overlay_of(files),
                 encode_jpeg(overlay(read_image(files.image), labels, model.legend())));
    }
  });
  return count;
}

}  // namespace hades
