// hades train, predict and eval for segmentation
#include "kinds/segmentation.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <hades/workflow/segmentation/task.hpp>
#include <hades/workflow/segmentation/warm_start.hpp>
#include <hades/workflow/segmentation_report.hpp>

namespace hades::cli {
namespace {

void add_inputs(const LabelledImages& images, Inputs& inputs) {
  std::ranges::copy(images.class_lists(), std::back_inserter(inputs.files));
  std::ranges::copy(images.folders(), std::back_inserter(inputs.folders));
}

constexpr const char* reference_setting = "reference superpixels";

/// A checkpoint of 0.2.0 has no such count, and its features had none.
void take_reference_superpixels(const Settings& resumed, FeatureOptions& features) {
  const std::string* saved = detail::find_setting(resumed, reference_setting);
  detail::read_setting(saved != nullptr ? *saved : "0", features.reference_superpixels);
}

void print_scores_as_json(std::FILE* out, const Legend& legend, const ConfusionMatrix& pixels) {
  nlohmann::ordered_json summary{{"accuracy", pixels.accuracy()},
                                 {"class_average_accuracy", pixels.class_average_accuracy()},
                                 {"mean_iou", pixels.mean_intersection_over_union()}};
  for (int label = 0; label < pixels.labels(); ++label) {
    const bool occurs = pixels.true_count(label) > 0;
    const auto score = [&](double value) { return occurs ? Json(value) : Json(); };
    summary["classes"].push_back({{"index", legend[label].index},
                                  {"name", legend[label].name},
                                  {"accuracy", score(pixels.recall(label))},
                                  {"iou", score(pixels.intersection_over_union(label))},
                                  {"pixels", pixels.true_count(label)}});
    for (int predicted = 0; predicted < pixels.labels(); ++predicted) {
      summary["confusion"][label].push_back(pixels.count(label, predicted));
    }
  }
  fmt::print(out, "{}", detail::json_line(summary));
}

void print_scores_as_text(std::FILE* out, const Legend& legend, const ConfusionMatrix& pixels) {
  std::size_t width = std::string_view("class").size();
  for (const LegendEntry& entry : legend) {
    width = std::max(width, entry.name.size());
  }
  fmt::print(out, "    {:{}}  accuracy     IoU   percent predicted as\n{:{}}", "class", width, "",
             width + 23);
  for (const LegendEntry& entry : legend) {
    fmt::print(out, "{:4}", entry.index);
  }
  for (int label = 0; label < pixels.labels(); ++label) {
    fmt::print(out, "\n{:3} {:{}}", legend[label].index, legend[label].name, width);
    if (pixels.true_count(label) == 0) {
      fmt::print(out, "    absent");
      continue;
    }
    fmt::print(out, "{:9.1f}% {:6.1f}% ", 100 * pixels.recall(label),
               100 * pixels.intersection_over_union(label));
    for (int predicted = 0; predicted < pixels.labels(); ++predicted) {
      const long share =
          std::lround(100.0 * pixels.count(label, predicted) / pixels.true_count(label));
      fmt::print(out, "{:>4}", share > 0 ? std::to_string(share) : ".");
    }
  }
  fmt::print(out, "\npixel accuracy {:.2f}%, class average {:.2f}%, mean IoU {:.2f}%\n",
             100 * pixels.accuracy(), 100 * pixels.class_average_accuracy(),
             100 * pixels.mean_intersection_over_union());
}

}  // namespace

ImageSources command_sources() {
  return {.warn = [](const std::string& message) {
    fmt::print(stderr, "hades: warning: {}\n", message);
  }};
}

LoadedTask load_segmentation(const DataArguments& data, const SegmentationArguments& arguments) {
  SegmentationOptions options = arguments.options;
  options.bias = data.bias;
  options.loss = data.loss.empty() ? options.loss : data.loss;
  if (data.resumed) {
    data.take_unless_given("--inference", detail::find_setting(*data.resumed, "inference"),
                           options.inference);
    data.take_unless_given("--quantizer", detail::find_setting(*data.resumed, "quantizer"),
                           options.features.quantizer);
    take_reference_superpixels(*data.resumed, options.features);
  }
  options.validate();
  for (const Path& list : data.data) {
    detail::require_file_for_each_rank(data.group, list);
  }
  require<OptionError>(!data.likelihood || options.connected.empty(),
                       "the lbfgs solver cannot keep a class connected");
  const ImageSources& sources = arguments.sources;
  const Threads threads(data.threads);
  const LabelledImages images = LabelledImages::for_training(data.data, sources, threads);
  std::optional<LabelledImages> validation;
  if (!data.validation.empty()) {
    validation.emplace(std::vector{data.validation}, sources, images.legend(), threads);
  }

  const auto old = data.start_from.empty()
                       ? std::nullopt
                       : std::optional(SegmentationModel::load(data.start_from));

  fmt::print(stderr, "extracting the features of {} images\n", images.size());
  const auto loaded = std::make_shared<const SegmentationData>(
      old ? read_like(*old, images, options, threads, data.group)
          : read_segmentation_data(images, options, threads, data.group));
  TrainingTask task = make_segmentation_task(*loaded, threads);
  Inputs inputs;
  add_inputs(images, inputs);
  if (validation) {
    add_inputs(*validation, inputs);
    task.validation_accuracy = make_validation_measure(*loaded, *validation, threads);
  }
  return {
      std::move(task),
      [loaded](const Result& result, const Path& path) {
        SegmentationModel(*loaded, result.weights).save(path);
      },
      std::move(inputs),
      {{"kind", SegmentationModel::kind},
       {"loss", options.loss},
       {"bias", options.bias},
       {"quantizer", options.features.quantizer},
       Setting(reference_setting, loaded->encoder.extractor.options.reference_superpixels)
           .if_absent(0),
       {"inference", loaded->problem.solver().name()},
       {"connected classes", detail::save_connected(loaded->problem.solver().potentials()).dump()}},
      old ? starting_weights(*old, *loaded) : std::vector<double>()};
}

void predict_segmentation(const Container& file, const ModelArguments& common,
                          const ImageModelArguments& arguments) {
  if (!common.probabilities.empty()) {
    common.guard().admit(common.probabilities, OutputSort::probabilities());
  }
  const PredictionFolder folder{common.output, arguments.overlays, common.max_marginal,
                                common.probabilities, common.force};
  const int count = predict_files(SegmentationModel::load(file), common.data, folder,
                                  arguments.sources, Threads(common.threads));
  std::FILE* const out = summary_stream({common.output, common.probabilities});
  if (common.json) {
    fmt::print(out, "{}\n", Json{{"images", count}}.dump());
  } else {
    fmt::print(out, "labelled {} image{} into {}\n", count, count == 1 ? "" : "s",
               common.output.string());
  }
}

void eval_segmentation(const Container& file, const ModelArguments& common,
                       const ImageModelArguments& arguments) {
  const SegmentationModel model = SegmentationModel::load(file);
  const Threads threads(common.threads);
  const LabelledImages images({common.data}, arguments.sources, model.legend(), threads);
  Inputs inputs;
  add_inputs(images, inputs);
  common.guard(inputs).claim(arguments.report, OutputSort::report());
  const SegmentationScores scores = evaluate(model, images, threads);
  if (!arguments.report.empty()) {
    write_file(arguments.report, segmentation_report(model, images, scores));
  }
  (common.json ? print_scores_as_json : print_scores_as_text)(summary_stream({arguments.report}),
                                                              model.legend(), scores.pixels);
}

}  // namespace hades::cli
