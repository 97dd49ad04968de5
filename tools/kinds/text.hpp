// The kinds that are read from text files: chain, multiclass and multilabel.
#pragma once

#include <string>
#include <vector>

#include <hades/io/container.hpp>
#include <hades/workflow/text/options.hpp>

#include "commands.hpp"

namespace hades::cli {

/// Each kind declares only the options that apply to it.
struct TextArguments {
  std::vector<std::string> class_weights;  ///< Each is LABEL=WEIGHT.
  std::string scale;                       ///< Empty if it is not given.
  ChainDataOptions chain;
  Path cost_file;
  std::string label_pairs = "none";
};

LoadedTask load_chain(const DataArguments& data, const TextArguments& text);
LoadedTask load_multiclass(const DataArguments& data, const TextArguments& text);
LoadedTask load_multilabel(const DataArguments& data, const TextArguments& text);

/// `format` is what the user says the data is, or empty.
void predict_text(const Container& model, const ModelArguments& arguments,
                  const std::string& format);
void evaluate_text(const Container& model, const ModelArguments& arguments,
                   const std::string& format);

}  // namespace hades::cli
