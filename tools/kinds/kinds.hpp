// The KINDs of training data, and the options that each adds to a verb.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <hades/inference/method_names.hpp>

#include "commands.hpp"
#include "kinds/segmentation.hpp"
#include "kinds/text.hpp"
#include "path_options.hpp"

namespace hades::cli {

/// A KIND of training data. `add_options` declares its own options and returns its loader.
struct Kind {
  std::string name;
  std::string description;
  std::function<Loader(CLI::App&)> add_options;
};

inline void add_format(CLI::App& verb, std::string& format, const std::string& description) {
  verb.add_option("--format", format, description)->type_name("svmhmm|conll|conllu|crfsuite");
}

inline void add_chain_options(CLI::App& verb, TextArguments& text) {
  FormatOptions& input = text.chain.input;
  add_format(verb, input.format, "By default, from the extension");
  verb.add_option("--label-column", input.label_column, "From 0; by default the last, or UPOS");
  add_input(verb, "--template", input.template_file, "Feature templates for column files");
  verb.add_option(
      "--piece-length", text.chain.piece_length,
      "Cut longer sequences into pieces; 100 for an SVM without --lambda, else 0: none");
  verb.add_flag("--all-pairs", text.chain.all_pairs,
                "A weight also for pairs not seen in training");
}

inline void add_multiclass_options(CLI::App& verb, TextArguments& text) {
  add_input(verb, "--costs", text.cost_file, "A matrix of what each wrong answer costs");
}

inline void add_multilabel_options(CLI::App& verb, TextArguments& text) {
  verb.add_option("--label-pairs", text.label_pairs, "The pairs of labels that get a weight")
      ->check(CLI::IsMember({"none", "tree", "all"}))
      ->capture_default_str();
}

inline auto text_options(void (*add_own_options)(CLI::App&, TextArguments&),
                         LoadedTask (*load)(const DataArguments&, const TextArguments&)) {
  return [=](CLI::App& verb) -> Loader {
    const auto text = std::make_shared<TextArguments>();
    verb.add_option("--class-weight", text->class_weights, "Multiplies the loss; may be repeated")
        ->type_name("LABEL=X")
        ->allow_extra_args(false);
    verb.add_option("--scale", text->scale,
                    "Whether to standardise the features; auto unless --lambda is given")
        ->check(CLI::IsMember({"auto", "none"}));
    add_own_options(verb, *text);
    return [=](const DataArguments& data) { return load(data, *text); };
  };
}

inline void add_source_options(CLI::App& verb, ImageSources& sources) {
  const auto assign_maps = [&sources](const std::vector<std::string>& paths) {
    sources.feature_maps.assign(paths.begin(), paths.end());
  };
  verb.add_option_function<std::vector<std::string>>(
          "--feature-maps", assign_maps, "A folder of NAME.npy or LAYER/NAME.npy; may be repeated")
      ->type_name("PATH")
      ->allow_extra_args(false);
  add_output(verb, "--feature-cache", sources.cache,
             "A folder that keeps the images' features between runs");
  if (verb.get_name() != "predict") {
    verb.add_flag("--skip-unlabelled", sources.skip_unlabelled,
                  "Leave out all images whose label file is missing");
  }
}

inline Loader segmentation_options(CLI::App& verb) {
  const auto arguments = std::make_shared<SegmentationArguments>();
  SegmentationOptions& options = arguments->options;
  FeatureOptions& features = options.features;
  add_source_options(verb, arguments->sources);
  verb.add_option("--features", features.groups, "The built-in feature groups")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
  verb.add_option("--quantizer", features.quantizer, "slic or quadtree")->capture_default_str();
  verb.add_option("--superpixels", features.slic.count, "About this many per image")
      ->capture_default_str();
  verb.add_option("--compactness", features.slic.compactness, "Larger gives squarer superpixels")
      ->capture_default_str();
  verb.add_option("--working-pixels", features.working_pixels,
                  "Larger images are described at this size")
      ->capture_default_str();
  verb.add_flag("--unary-only", options.unary_only, "No pairwise terms");
  verb.add_flag("--tree", options.tree, "A tree over all regions, on which inference is exact");
  verb.add_option("--connected", options.connected,
                  "Classes, by name or index, that form one piece at most in each image")
      ->type_name("LABEL")
      ->delimiter(',')
      ->allow_extra_args(false);
  verb.add_option(
      "--inference", options.inference,
      list_of_choices(any_solver_names) + "; by default cut for two classes, else trws");
  return [=](const DataArguments& data) { return load_segmentation(data, *arguments); };
}

inline std::vector<Kind> kinds() {
  return {{"segmentation", "A class per pixel of an image", segmentation_options},
          {"chain", "A label per token of a sequence", text_options(add_chain_options, load_chain)},
          {"multiclass", "A class per item", text_options(add_multiclass_options, load_multiclass)},
          {"multilabel", "A set of labels per item",
           text_options(add_multilabel_options, load_multilabel)}};
}

}  // namespace hades::cli
