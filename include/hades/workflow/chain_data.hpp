// From files of sequences to a chain CRF and its examples.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <hades/io/svmlight.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/workflow/training_data.hpp>

namespace hades {

[[nodiscard]] inline TrainingData<ChainCrf> read_chain_data(const Paths& paths,
                                                            const ModelOptions& options = {}) {
  Vocabulary vocabulary;
  std::vector<ExampleOf<ChainCrf>> examples;
  std::vector<SparseEntry> row;
  double tokens = 0;
  double entries = 0;
  detail::read_each(paths, examples, [&](const std::filesystem::path& path) {
    read_svmhmm(TextReader(path), [&](const AttributeSequence& source) {
      auto& [x, truth, weight] = examples.emplace_back();
      weight = source.weight;
      truth.reserve(source.length());
      x.sparse.reserve(source.length(), source.attributes().size());
      for (int position = 0; position < source.length(); ++position) {
        vocabulary.learn_token(source, position, row);
        x.sparse.add_row(row);
        truth.push_back(vocabulary.labels.add(detail::required_label(path, source, position)));
      }
      tokens += source.length();
      entries += source.attributes().size();
    });
  });

  vocabulary.choose_storage(tokens, entries);
  const std::vector<int> renumbered = vocabulary.sort_labels();
  std::vector<std::int64_t> counts(renumbered.size());
  for (auto& example : examples) {
    vocabulary.store(example.input);
    for (int& label : example.truth) {
      label = renumbered[label];
      ++counts[label];
    }
  }
  ChainCrf problem({.labels = vocabulary.labels.size(),
                    .dense_features = vocabulary.dense_features(),
                    .sparse_features = vocabulary.sparse_features(),
                    .bias = options.bias,
                    .loss = detail::make_loss(options, vocabulary.labels, counts)});
  return {std::move(problem), std::move(examples), std::move(vocabulary)};
}

}  // namespace hades
