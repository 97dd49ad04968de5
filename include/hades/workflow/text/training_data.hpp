// What the chain, multiclass and multilabel workflows share in turning files into a problem.
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/detail/digest.hpp>
#include <hades/core/detail/gather.hpp>
#include <hades/core/problem.hpp>
#include <hades/io/attribute_sequence.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>
#include <hades/model/hamming_loss.hpp>
#include <hades/workflow/detail/loss_name.hpp>
#include <hades/workflow/detail/same_copies.hpp>
#include <hades/workflow/text/detail/raw_values.hpp>
#include <hades/workflow/text/format.hpp>
#include <hades/workflow/text/options.hpp>
#include <hades/workflow/text/vocabulary.hpp>

namespace hades {

using Paths = std::vector<std::filesystem::path>;

/// A problem, its training examples, and the names behind their numbers. In a group of several
/// ranks each holds its share of the examples, and all else is the same on every rank.
template <StructuredProblem P>
struct TrainingData {
  P problem;
  std::vector<ExampleOf<P>> examples;
  Vocabulary vocabulary;
  TextFormat format{};
  double error_cost = 1;  ///< Roughly what the loss charges for one wrong part.
  Group group{};
  std::uint64_t digest = 0;  ///< Of all that was read, whatever its spelling in the files.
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

/// Calls read(path) for each file, and refuses one after which the `count` of examples is the same.
void read_each(const Paths& paths, const std::size_t& count, auto&& read) {
  require<OptionError>(!paths.empty(), "no data file was given");
  for (const std::filesystem::path& path : paths) {
    const std::size_t before = count;
    read(path);
    require(count > before, path.string(), ": there are no examples in it");
  }
}

/// The labels of a truth, be it one label, a set or a sequence.
[[nodiscard]] inline std::span<int> labels_in(int& truth) {
  return {&truth, 1};
}
[[nodiscard]] inline std::span<int> labels_in(std::vector<int>& truth) {
  return truth;
}

/// Whether the options ask for scaling. Throws if they name none that exists.
[[nodiscard]] inline bool wants_scaling(const ModelOptions& options) {
  require<OptionError>(options.scale == "auto" || options.scale == "none", "the scale is ",
                       excerpt(options.scale), ", expected auto or none");
  return options.scale == "auto";
}

/// Sees every example of the training files, and keeps those of one rank's share.
template <StructuredProblem P>
struct Collector {
  Group group;
  bool scales = false;
  int max_labels = max_classes;
  std::vector<ExampleOf<P>> examples{};
  Vocabulary vocabulary{};

  // These count the examples of all ranks.
  std::size_t count = 0;
  double tokens = 0;
  double entries = 0;
  std::vector<std::int64_t> label_counts{};
  Digest digest{};

  RawValues raw{};  ///< Only if it `scales`.

  /// Calls read(path), which adds the file's examples, for each file. All ranks must find the same.
  void read_files(const Paths& paths, auto&& read) {
    read_each(paths, count, [&](const std::filesystem::path& path) {
      require_file_for_each_rank(group, path);
      group.together([&] { read(path); });
      require_same_copies(group, path, digest.value());
    });
  }

  /// `truth_of(sequence, labels)` numbers its label or labels.
  void add(Located sequence, auto&& truth_of) {
    const AttributeSequence& source = sequence.source;
    ExampleOf<P> example{{}, truth_of(sequence, vocabulary.labels), source.weight};
    if (vocabulary.labels.size() > max_labels) {
      sequence.fail(0, "there are more than ", max_labels,
                    " labels, which is the limit; are the labels where they are expected?");
    }
    const int known_attributes = vocabulary.attributes.size();
    vocabulary.learn(source, example.input);
    add_to_digest(source, example.input, known_attributes);
    tokens += source.length();
    entries += source.attributes().size();
    label_counts.resize(vocabulary.labels.size());
    for (const int label : labels_in(example.truth)) {
      ++label_counts[label];
    }
    if (group.share().holds(count++)) {
      if (scales) {
        raw.note(source);
      }
      examples.push_back(std::move(example));
    }
  }

  /// Sorts the labels, and puts the features into their final form.
  void finish(bool may_be_dense) {
    if (scales) {
      vocabulary.scaling =
          std::exchange(raw, {}).scale(examples, vocabulary.attributes.size(), tokens, group);
    }
    if (may_be_dense) {
      vocabulary.choose_storage(tokens, entries);
    }
    const std::vector<int> renumbered = vocabulary.sort_labels();
    const std::vector<std::int64_t> old_counts = label_counts;
    for (std::size_t label = 0; label < renumbered.size(); ++label) {
      label_counts[renumbered[label]] = old_counts[label];
    }
    for (auto& example : examples) {
      vocabulary.store(example.input);
      for (int& label : labels_in(example.truth)) {
        label = renumbered[label];
      }
    }
  }

  /// An attribute counts by its number, and by its name once, when it is new.
  void add_to_digest(const AttributeSequence& source, const InputOf<P>& x, int known_attributes) {
    digest.add(std::bit_cast<std::uint64_t>(source.weight));
    digest.add(source.length());
    for (int attribute = known_attributes; attribute < vocabulary.attributes.size(); ++attribute) {
      digest.add(vocabulary.attributes.name(attribute));
    }
    for (int position = 0; position < source.length(); ++position) {
      digest.add(source.label(position));
      const SparseEntry* numbered = sparse_row(x, position).data();
      std::uint64_t sum = 0;  // Its terms do not wait for each other.
      for (const AttributeSequence::Attribute& attribute : source.attributes(position)) {
        sum += mix_bits(std::bit_cast<std::uint64_t>(double{attribute.value}) ^
                        mix_bits(numbered++->index));
      }
      digest.add(sum);
    }
  }
};

/// Reads libsvm files.
template <StructuredProblem P>
[[nodiscard]] Collector<P> read_items(const Paths& paths, const ModelOptions& options,
                                      const Group& group, auto&& truth_of) {
  Collector<P> data{group, wants_scaling(options)};
  data.read_files(paths, [&](const std::filesystem::path& path) {
    read_libsvm(TextReader(path),
                [&](const AttributeSequence& item) { data.add({path, item}, truth_of); });
  });
  data.finish(true);
  return data;
}

/// `counts` says how often each label is the truth.
[[nodiscard]] inline HammingLoss make_loss(const ModelOptions& options, const Dictionary& labels,
                                           std::span<const std::int64_t> counts) {
  validate_loss_name(options.loss);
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
