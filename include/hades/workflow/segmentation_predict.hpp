// Applies a segmentation model to files: label images, overlays and scores.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/workflow/probabilities.hpp>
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
    std::vector<int> labels;  ///< One per node. The superpixels come first.
    std::optional<Posterior> posterior{};

    [[nodiscard]] LabelImage pixels() const {
      return paint(superpixels, std::span(labels).first(superpixels.count));
    }
  };

  [[nodiscard]] Prediction operator()(const ImageFiles& files) const {
    ImageGraph image = model_.encoder().completed(extract_(files));
    return {std::move(image.superpixels), model_.label(image.graph)};
  }

  [[nodiscard]] Prediction with_posterior(const ImageFiles& files, bool max_marginal) const {
    ImageGraph image = model_.encoder().completed(extract_(files));
    Posterior posterior = model_.posterior(image.graph);
    std::vector<int> labels =
        max_marginal ? posterior.max_marginal_labels() : model_.label(image.graph);
    return {std::move(image.superpixels), std::move(labels), std::move(posterior)};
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
  bool max_marginal = false;  ///< Each region's likeliest class, not the best labelling.
  std::filesystem::path probabilities{};  ///< A file for a line of JSON per image, if not empty.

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
    users[resolved(files.image)].clear();
    if (!files.labels.empty()) {
      users[resolved(files.labels)].clear();
    }
  }
  const auto claim = [&](const std::filesystem::path& output, const ImageFiles& files) {
    make_folder(output.parent_path());
    const auto& user = users.try_emplace(resolved(output), files.image).first->second;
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
  if (!folder.probabilities.empty()) {
    require<OptionError>(!users.contains(resolved(folder.probabilities)),
                         folder.probabilities.string(), ": this file is an image or its labels");
    require_writable(folder.probabilities);
  }
}

/// "runs" places the superpixels: [row, first column, end column, superpixel].
[[nodiscard]] inline std::string probability_line(const std::string& image, const Legend& legend,
                                                  const FilePredictor::Prediction& found) {
  auto line = describe_posterior(found.posterior.value(), found.labels,
                                 [&](int label) { return legend[label].name; });
  line["image"] = image;
  line["superpixels"] = found.superpixels.count;
  for (const Stripe stripe : found.superpixels.stripes) {
    line["runs"].push_back(std::array<int, 4>{stripe.row, stripe.begin, stripe.end, stripe.id});
  }
  return json_line(line);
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
  std::vector<std::string> lines(count);
  const bool describes = !folder.probabilities.empty();
  threads.for_each(count, [&](int index, int /*worker*/) {
    const ImageFiles& files = images[index];
    const auto found = describes || folder.max_marginal
                           ? predict.with_posterior(files, folder.max_marginal)
                           : predict(files);
    label_files[index] = encode_labels(found.pixels(), model.legend());
    lines[index] = describes ? detail::probability_line(files.name, model.legend(), found) : "";
  });
  if (describes) {
    write_file(folder.probabilities, std::accumulate(lines.begin(), lines.end(), std::string()));
  }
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
