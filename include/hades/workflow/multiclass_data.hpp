// From libsvm files to a multiclass problem and its examples.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <hades/io/svmlight.hpp>
#include <hades/model/multiclass.hpp>
#include <hades/workflow/training_data.hpp>

namespace hades {

[[nodiscard]] inline TrainingData<Multiclass> read_multiclass_data(
    const Paths& paths, const ModelOptions& options = {}) {
  Vocabulary vocabulary;
  std::vector<ExampleOf<Multiclass>> examples;
  std::vector<SparseEntry> row;
  double entries = 0;
  detail::read_each(paths, examples, [&](const std::filesystem::path& path) {
    read_libsvm(TextReader(path), [&](const AttributeSequence& item) {
      vocabulary.learn_token(item, 0, row);
      entries += row.size();
      const int label = vocabulary.labels.add(detail::required_label(path, item, 0));
      examples.push_back({{.sparse = row}, label, item.weight});
    });
  });

  vocabulary.choose_storage(examples.size(), entries);
  const std::vector<int> renumbered = vocabulary.sort_labels();
  std::vector<std::int64_t> counts(renumbered.size());
  for (auto& example : examples) {
    vocabulary.store(example.input);
    example.truth = renumbered[example.truth];
    ++counts[example.truth];
  }
  Multiclass problem({.labels = vocabulary.labels.size(),
                      .dense_features = vocabulary.dense_features(),
                      .sparse_features = vocabulary.sparse_features(),
                      .bias = options.bias,
                      .loss = detail::make_loss(options, vocabulary.labels, counts)});
  return {std::move(problem), std::move(examples), std::move(vocabulary)};
}

}  // namespace hades
