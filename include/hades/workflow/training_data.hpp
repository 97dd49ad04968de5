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
#include <hades/workflow/text_format.hpp>
#include <hades/workflow/vocabulary.hpp>

namespace hades {

using Paths = std::vector<std::filesystem::path>;

/// The choices that every model read from text files has.
struct ModelOptions {
  std::string loss = "hamming";  ///< "hamming", "normalized" or "balanced".
  bool bias = true;
  std::map<std::string, double> class_weights{};  ///< By label; they multiply the loss.
};

/// A problem, its training examples, and the names behind their numbers.
template <StructuredProblem P>
struct TrainingData {
  P problem;
  std::vector<ExampleOf<P>> examples;
  Vocabulary vocabulary;
  TextFormat format{};
  double error_cost = 1;  ///< Roughly what the loss charges for one wrong part.
};

namespace detail {

/// Where a sequence came from, for messages about its labels.
struct Located {
  const std::filesystem::path& path;
  const AttributeSequence& source;

  [[noreturn]] void fail(int position, const auto&... cause) const {
    hades::fail(path.string(), ':', source.line(position), ": ", concatenate(cause...));
  }

  [[nodiscard]] std::string_view label(int position) const {
    if (source.label(position).empty()) {
      fail(position, "the label is missing");
    }
    return source.label(position);
  }
};

/// Calls read(path) for each file, and refuses a file that adds nothing to `examples`.
void read_each(const Paths& paths, const auto& examples, auto&& read) {
  require<OptionError>(!paths.empty(), "no data file was given");
  for (const std::filesystem::path& path : paths) {
    const std::size_t before = examples.size();
    read(path);
    require(examples.size() > before, path.string(), ": there are no examples in it");
  }
}

/// Reads libsvm files. `truth_of(item, labels)` numbers an item's label or labels.
template <class Output>
[[nodiscard]] std::vector<Example<Features, Output>> read_items(const Paths& paths,
                                                                Vocabulary& vocabulary,
                                                                auto&& truth_of) {
  std::vector<Example<Features, Output>> examples;
  std::vector<SparseEntry> row;
  double entries = 0;
  read_each(paths, examples, [&](const std::filesystem::path& path) {
    read_libsvm(TextReader(path), [&](const AttributeSequence& item) {
      vocabulary.learn_token(item, 0, row);
      entries += row.size();
      examples.push_back(
          {{.sparse = row}, truth_of(Located{path, item}, vocabulary.labels), item.weight});
    });
  });
  vocabulary.choose_storage(examples.size(), entries);
  for (auto& example : examples) {
    vocabulary.store(example.input);
  }
  return examples;
}

inline void renumber_and_count(std::span<int> labels, std::span<const int> renumbered,
                               std::span<std::int64_t> counts) {
  for (int& label : labels) {
    label = renumbered[label];
    ++counts[label];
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
    const int exact = labels.find(name);
    const int label = exact != Dictionary::absent ? exact : labels.find(canonical_label(name));
    require<OptionError>(label != Dictionary::absent, "a class weight names ", excerpt(name),
                         ", which is no label of the training data");
    loss.class_weights.resize(labels.size(), 1);
    loss.class_weights[label] *= weight;
  }
  return loss;
}

}  // namespace detail

}  // namespace hades
