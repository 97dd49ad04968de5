// The arguments of train, predict and eval for segmentation.
#pragma once

#include <hades/io/container.hpp>
#include <hades/workflow/segmentation/options.hpp>

#include "commands.hpp"

namespace hades::cli {

/// As the library's, with its warnings on standard error.
[[nodiscard]] ImageSources command_sources();

struct SegmentationArguments {
  ImageSources sources = command_sources();
  SegmentationOptions options;
};

struct ImageModelArguments {
  ImageSources sources = command_sources();
  bool overlays = false;  ///< Of `predict`.
  Path report;            ///< Of `eval`.
};

LoadedTask load_segmentation(const DataArguments& data, const SegmentationArguments& arguments);
void predict_segmentation(const Container& file, const ModelArguments& common,
                          const ImageModelArguments& arguments);
void eval_segmentation(const Container& file, const ModelArguments& common,
                       const ImageModelArguments& arguments);

}  // namespace hades::cli
