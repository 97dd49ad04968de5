// From libsvm files with sets of labels to a multilabel problem and its examples.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/model/label_pairs.hpp>
#include <hades/model/multilabel.hpp>
#include <hades/workflow/text/options.hpp>
#include <hades/workflow/text/training_data.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline std::vector<int> label_set_of(Located item, Dictionary& labels) {
  std::vector<int> set;
  if (!item.source.label(0).empty()) {
    for_each_field(item.source.label(0), ',',
                   [&](std::string_view name) { set.push_back(labels.add(name)); });
  }
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

/// Each label is a problem of two classes, absent and present, which are balanced one label at a
/// time. Class weights raise the cost of missing a label.
inline void set_multilabel_losses(ModelOptions options, const Dictionary& labels,
                                  const std::vector<std::int64_t>& counts, std::int64_t items,
                                  MultilabelOptions& model) {
  const bool balanced = options.loss == "balanced";
  options.loss = balanced ? "hamming" : options.loss;
  model.missed = make_loss(options, labels, counts);
  model.spurious = {.normalized = model.missed.normalized};
  if (balanced) {
    model.missed.class_weights.resize(labels.size(), 1);
    for (int label = 0; label < labels.size(); ++label) {
      const auto weights =
          inverse_frequency_weights(std::vector{items - counts[label], counts[label]});
      model.spurious.class_weights.push_back(weights[0]);
      model.missed.class_weights[label] *= weights[1];
    }
  }
}

/// The examples of all ranks, without their features and in no set order.
[[nodiscard]] inline std::vector<ExampleOf<Multilabel>> all_truths(const Group& group,
                                                                   Examples<Multilabel> own) {
  constexpr int next_example = -1;
  std::vector<int> joined;
  for (const auto& example : own) {
    joined.push_back(next_example);
    joined.insert(joined.end(), example.truth.begin(), example.truth.end());
  }
  std::vector<ExampleOf<Multilabel>> all;
  for (const std::vector<int>& of_rank : gather_arrays(group, joined)) {
    for (const int label : of_rank) {
      if (label == next_example) {
        all.emplace_back();
      } else {
        all.back().truth.push_back(label);
      }
    }
  }
  return all;
}

}  // namespace detail

[[nodiscard]] inline TrainingData<Multilabel> read_multilabel_data(
    const Paths& paths, const ModelOptions& options = {}, LabelPairs pairs = LabelPairs::none,
    const Group& group = {}) {
  auto data = detail::read_items<Multilabel>(paths, options, group, detail::label_set_of);
  const Vocabulary& vocabulary = data.vocabulary;
  require(vocabulary.labels.size() > 0, paths.front().string(), ": no example has a label");
  require(data.entries > 0, paths.front().string(),
          ": no example has a feature; expected 'LABEL,LABEL INDEX:VALUE ...' on each line");
  for (auto& example : data.examples) {
    std::ranges::sort(example.truth);
  }
  MultilabelOptions model{.labels = vocabulary.labels.size(),
                          .dense_features = vocabulary.dense_features(),
                          .sparse_features = vocabulary.sparse_features(),
                          .bias = options.bias};
  detail::set_multilabel_losses(options, vocabulary.labels, data.label_counts, data.count, model);
  if (pairs == LabelPairs::tree) {
    model.pairs = label_tree(model.labels, detail::all_truths(group, data.examples));
  } else if (pairs == LabelPairs::all) {
    model.pairs = all_label_pairs(model.labels);
  }
  const double error_cost = model.missed.normalized ? 1.0 / model.labels : 1;
  return {Multilabel(std::move(model)),
          std::move(data.examples),
          std::move(data.vocabulary),
          {},
          error_cost,
          group,
          data.digest.value()};
}

}  // namespace hades
