// The choices of a segmentation job.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <hades/inference/method_names.hpp>
#include <hades/vision/feature_options.hpp>
#include <hades/workflow/detail/loss_name.hpp>

namespace hades {

/// How a job finds and reads its files. None of it is kept in a model.
struct ImageSources {
  std::vector<std::filesystem::path> feature_maps{};  ///< Folders; see `attach_feature_maps`.
  std::filesystem::path cache{};                      ///< A folder that keeps extracted features.
  bool skip_unlabelled = false;  ///< Leave out, with a warning, any image that has no label file.
  /// Called on the job's own thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

struct SegmentationOptions {
  FeatureOptions features{};
  /// What a wrong superpixel costs, besides its area. "hamming": 1. "normalized": 1 / their number.
  /// "balanced": that, divided by its class's frequency.
  std::string loss = "normalized";
  bool bias = true;
  bool unary_only = false;
  /// Joins each region of the hierarchy to its parent, in place of each superpixel to its
  /// neighbours, which makes inference exact.
  bool tree = false;
  /// Classes, by name or index, that form one piece at most in each image.
  std::vector<std::string> connected{};
  /// The decoder of training and prediction, as `AnySolver` names it. "cut" is exact, and
  /// constrains the tables to favour agreement. "auto" is "cut" for two classes, else "trws".
  std::string inference = "auto";

  /// The decoder that `inference` stands for.
  [[nodiscard]] std::string decoder(int classes) const {
    if (inference == "auto") {
      return classes == 2 && !tree ? "cut" : "trws";
    }
    detail::validate_any_solver_name(inference);
    require<OptionError>(classes <= 2 || (inference != "cut" && inference != "qpbo"),
                         "the inference method ", inference, " takes 2 classes, not ", classes);
    return inference;
  }

  void validate(int classes = 2) const {
    features.validate();
    static_cast<void>(decoder(classes));
    require<OptionError>(!tree || connected.empty(),
                         "a tree of regions cannot keep a class connected");
    detail::validate_loss_name(loss);
  }
};

}  // namespace hades
