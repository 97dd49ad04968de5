// From files of sequences to a chain CRF and its examples.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

#include <hades/model/chain_crf.hpp>
#include <hades/workflow/training_data.hpp>

namespace hades {

struct ChainDataOptions {
  FormatOptions input{};
  /// A weight for every (attribute, label) and (label, label) pair, not only for those seen in
  /// training. SVMhmm files always get them all.
  bool all_pairs = false;
};

namespace detail {

[[nodiscard]] inline std::vector<int> labels_of(Located sequence, Dictionary& labels) {
  std::vector<int> truth(sequence.source.length());
  for (int position = 0; position < std::ssize(truth); ++position) {
    truth[position] = labels.add(sequence.label(position));
  }
  return truth;
}

[[nodiscard]] inline ExampleOf<ChainCrf> learn_sequence(Located sequence, Vocabulary& vocabulary) {
  const AttributeSequence& source = sequence.source;
  ExampleOf<ChainCrf> example{{}, labels_of(sequence, vocabulary.labels), source.weight};
  if (vocabulary.labels.size() > max_chain_labels) {
    sequence.fail(0, "there are more than ", max_chain_labels,
                  " labels, which is the limit; are the labels where they are expected?");
  }
  example.input.sparse.reserve(source.length(), source.attributes().size());
  std::vector<SparseEntry> row;
  for (int position = 0; position < source.length(); ++position) {
    vocabulary.learn_token(source, position, row);
    example.input.sparse.add_row(row);
  }
  return example;
}

}  // namespace detail

/// The first file decides the format of all.
[[nodiscard]] inline TrainingData<ChainCrf> read_chain_data(const Paths& paths,
                                                            const ModelOptions& options = {},
                                                            const ChainDataOptions& chain = {}) {
  Vocabulary vocabulary;
  TextFormat format;
  std::vector<ExampleOf<ChainCrf>> examples;
  double tokens = 0;
  double entries = 0;
  detail::read_each(paths, examples, [&](const std::filesystem::path& path) {
    TextReader reader(path);
    if (examples.empty()) {
      format = choose_format(reader, chain.input);
    }
    format.require_suits(path, chain.input.format);
    format.read(std::move(reader), [&](const AttributeSequence& source) {
      examples.push_back(detail::learn_sequence({path, source}, vocabulary));
      tokens += source.length();
      entries += source.attributes().size();
    });
  });

  const bool all_pairs = chain.all_pairs || format.name == "svmhmm";
  if (all_pairs) {
    vocabulary.choose_storage(tokens, entries);
  }
  const std::vector<int> renumbered = vocabulary.sort_labels();
  std::vector<std::int64_t> counts(renumbered.size());
  for (auto& example : examples) {
    vocabulary.store(example.input);
    detail::renumber_and_count(example.truth, renumbered, counts);
  }
  const ChainOptions model{.labels = vocabulary.labels.size(),
                           .dense_features = vocabulary.dense_features(),
                           .sparse_features = vocabulary.sparse_features(),
                           .bias = options.bias,
                           .loss = detail::make_loss(options, vocabulary.labels, counts)};
  const double error_cost = model.loss.normalized ? examples.size() / tokens : 1;
  ChainCrf problem(all_pairs ? model : with_seen_pairs(model, examples));
  return {std::move(problem), std::move(examples), std::move(vocabulary), std::move(format),
          error_cost};
}

}  // namespace hades
