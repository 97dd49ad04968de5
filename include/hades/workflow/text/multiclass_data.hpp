// From libsvm files to a multiclass problem and its examples.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/model/multiclass.hpp>
#include <hades/workflow/text/training_data.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline int class_of(Located item, Dictionary& labels) {
  const std::string_view label = item.label(0);
  if (label.find(',') != std::string_view::npos) {
    item.fail(0, "the label is ", excerpt(label), ", expected one class; sets need multilabel");
  }
  return labels.add(label);
}

/// The first line lists the classes. Each later line has a true class, then its cost for each.
[[nodiscard]] inline Matrix<double> read_costs(TextReader reader, const Dictionary& labels) {
  const auto class_named = [&](std::string_view name, std::vector<int>& earlier) {
    const int label = labels.find(canonical_label(name));
    if (label == Dictionary::absent || std::ranges::count(earlier, label) > 0) {
      reader.fail("class ", excerpt(name), " is repeated, or is not in the training data");
    }
    return earlier.emplace_back(label);
  };
  Matrix<double> costs(labels.size(), labels.size());
  std::vector<int> answers;
  std::vector<int> truths;
  while (const std::optional<std::string_view> line = reader.next_line()) {
    std::string_view rest = trimmed(*line);
    if (answers.empty()) {
      while (!rest.empty()) {
        class_named(take_token(rest), answers);
      }
    } else if (!rest.empty()) {
      const int truth = class_named(take_token(rest), truths);
      for (const int answer : answers) {
        const double cost = costs(truth, answer) =
            reader.number<double>(take_token(rest), "a cost");
        if (cost < 0 || (answer == truth && cost != 0)) {
          reader.fail("a cost is ", cost,
                      ", expected 0 for the true class and at least 0 elsewhere");
        }
      }
      if (!rest.empty()) {
        reader.fail("there are more costs than classes");
      }
    }
  }
  require(std::ssize(answers) == labels.size() && std::ssize(truths) == labels.size(),
          reader.name(), ": there are ", truths.size(), " rows of ", answers.size(),
          " costs, but the training data has ", labels.size(), " classes");
  return costs;
}

}  // namespace detail

/// `cost_file`, if given, holds a cost matrix.
[[nodiscard]] inline TrainingData<Multiclass> read_multiclass_data(
    const Paths& paths, const ModelOptions& options = {},
    const std::filesystem::path& cost_file = {}, const Group& group = {}) {
  auto data = detail::read_items<Multiclass>(paths, options, group, detail::class_of);
  const Vocabulary& vocabulary = data.vocabulary;
  MulticlassOptions model{.labels = vocabulary.labels.size(),
                          .dense_features = vocabulary.dense_features(),
                          .sparse_features = vocabulary.sparse_features(),
                          .bias = options.bias,
                          .loss = detail::make_loss(options, vocabulary.labels, data.label_counts)};
  double error_cost = 1;
  if (!cost_file.empty()) {
    model.costs = detail::read_costs(TextReader(cost_file), vocabulary.labels);
    const auto costs = model.costs.view().array();
    error_cost = costs.any() ? costs.sum() / costs.count() : 1;
  }
  return {Multiclass(std::move(model)),
          std::move(data.examples),
          std::move(data.vocabulary),
          {},
          error_cost,
          group,
          data.digest.value()};
}

}  // namespace hades
