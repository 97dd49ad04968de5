// Applies a segmentation model to files: label images, overlays and scores.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/workflow/detail/posterior_json.hpp>
#include <hades/workflow/output_guard.hpp>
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

namespace detail {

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

}  // namespace detail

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
      threads, detail::FilePredictor(model, images.sources().cache),
      [&](int index, const detail::FilePredictor::Prediction& found, const Matrix<int>& counts) {
        const ConfusionMatrix confusion = detail::pixel_confusion(counts, found.labels);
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
  bool force = false;  ///< Whether an output may replace a file that is no earlier one of its sort.

  /// A stream, such as a pipe or /dev/null, stands in for every file of the folder.
  [[nodiscard]] std::filesystem::path labels_of(const ImageFiles& files) const {
    return detail::is_stream(path) ? path : path / (files.name + ".png");
  }
  [[nodiscard]] std::filesystem::path overlay_of(const ImageFiles& files) const {
    return detail::is_stream(path) ? path : path / "overlays" / (files.name + ".jpg");
  }
};

namespace detail {

/// Throws if an output breaks the guard's rule or cannot be written, or if two images would share
/// one. Only then does it make the folders.
inline void prepare_outputs(std::span<const ImageFiles> images, const PredictionFolder& folder,
                            OutputGuard guard) {
  const bool is_one_picture = images.size() == 1 && !folder.overlays;
  require<OptionError>(is_one_picture || !is_stream(folder.path) || is_null_device(folder.path),
                       folder.path.string(), ": several pictures need a folder");
  std::map<std::filesystem::path, std::filesystem::path> image_of_output;
  const auto admit = [&](const std::filesystem::path& output, const ImageFiles& files) {
    const auto [known, is_new] = image_of_output.try_emplace(output, files.image);
    require(known->second == files.image || is_null_device(output), output.string(), ": both ",
            known->second.string(), " and ", files.image.string(),
            " would be written to this file");
    if (is_new) {
      guard.admit(output, OutputSort::picture());
    }
  };
  for (const ImageFiles& files : images) {
    admit(folder.labels_of(files), files);
    if (folder.overlays) {
      admit(folder.overlay_of(files), files);
    }
  }
  if (!folder.probabilities.empty()) {
    guard.admit(folder.probabilities, OutputSort::probabilities());
  }
  for (const std::filesystem::path& output : std::views::keys(image_of_output)) {
    make_folder(absolute(output).parent_path());
    require_writable(output);
  }
  if (!folder.probabilities.empty()) {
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
  detail::attach_feature_maps(images, sources.feature_maps);
  OutputGuard guard(folder.force);
  guard.spare(data);
  for (const std::filesystem::path& data_folder : detail::data_folders(images, data)) {
    guard.spare_folder(data_folder);
  }
  detail::prepare_outputs(images, folder, std::move(guard));
  const int count = static_cast<int>(images.size());

  const detail::FilePredictor predict(model, sources.cache);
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
    if (folder.overlays) {
      const LabelImage labels =
          detail::interpret_labels(detail::decode_label_file(label_files[index]), model.legend())
              .labels;
      const Image tinted = overlay(read_image(files.image), labels, model.legend());
      write_file(folder.overlay_of(files), detail::marked_as_predicted(encode_jpeg(tinted)));
    }
    write_file(folder.labels_of(files), detail::marked_as_predicted(label_files[index]));
  });
  return count;
}

}  // namespace hades
