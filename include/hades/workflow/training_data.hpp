// What the chain, multiclass and multilabel workflows share in turning files into a problem.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/io/attribute_sequence.hpp>
#include <hades/model/hamming_loss.hpp>
#include <hades/workflow/vocabulary.hpp>

namespace hades {

using Paths = std::vector<std::filesystem::path>;

/// The choices that every model read from text files has.
struct ModelOptions {
  std::string loss = "hamming";  ///< "hamming", "normalized" or "balanced".
  bool bias = true;
  std::map<std::string, double> class_weights;  ///< By label; they multiply the loss.
};

/// A problem, its training examples, and the names behind their numbers.
template <StructuredProblem P>
struct TrainingData {
  P problem;
  std::vector<ExampleOf<P>> examples;
  Vocabulary vocabulary;
};

namespace detail {

[[nodiscard]] inline std::string_view required_label(const std::filesystem::path& path,
                                                     const AttributeSequence& source,
                                                     int position) {
  if (source.label(position).empty()) {
    fail(path.string(), ':', source.line(position), ": the label is missing");
  }
  return source.label(position);
}

/// Calls read(path) for each file, and refuses a file that adds nothing to `examples`.
void read_each(const Paths& paths, const auto& examples, auto&& read) {
  require<OptionError>(!paths.empty(), "no data file was given");
  for (const std::filesystem::path& path : paths) {
    const std::size_t before = examples.size();
    read(path);
    require(examples.size() > before, path.string(), ": there are no examples in it");
  }
}

/// `counts` says how often each label is the truth.
[[nodiscard]] inline HammingLoss make_loss(const ModelOptions& options, const Dictionary& labels,
                                           std::span<const std::int64_t> counts) {
  require<OptionError>(
      options.loss == "hamming" || options.loss == "normalized" || options.loss == "balanced",
      "the loss is ", excerpt(options.loss), ", expected hamming, normalized or balanced");
  HammingLoss loss{.normalized = options.loss == "normalized"};
  if (options.loss == "balanced") {
    loss.class_weights = inverse_frequency_weights(counts);
  }
  for (const auto& [name, weight] : options.class_weights) {
    const int label = labels.find(name);
    require<OptionError>(label != Dictionary::absent, "a class weight names ", excerpt(name),
                         ", which is no label of the training data");
    loss.class_weights.resize(labels.size(), 1);
    loss.class_weights[label] *= weight;
  }
  return loss;
}

}  // namespace detail

}  // namespace hades
