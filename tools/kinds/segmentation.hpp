// The arguments of train, predict and eval for segmentation.
#pragma once

#include <string>
#include <vector>

#include <hades/io/container.hpp>
#include <hades/vision/feature_options.hpp>

#include "commands.hpp"

namespace hades::cli {

/// Where the images' other files are.
struct SourceArguments {
  std::vector<Path> feature_maps;
  Path feature_cache;
  bool skip_unlabelled = false;
};

struct SegmentationArguments {
  SourceArguments sources;
  FeatureOptions features;
  bool unary_only = false;
  bool tree = false;
  std::vector<std::string> connected;
  std::string inference = "auto";
};

struct ImageModelArguments {
  SourceArguments sources;
  bool overlays = false;  ///< Of `predict`.
  Path report;            ///< Of `eval`.
};

LoadedTask load_segmentation(const DataArguments& data, const SegmentationArguments& arguments);
void predict_segmentation(const Container& file, const ModelArguments& common,
                          const ImageModelArguments& arguments);
void eval_segmentation(const Container& file, const ModelArguments& common,
                       const ImageModelArguments& arguments);

}  // namespace hades::cli
