// Training on text files: the default regularisation, and the task that `train` takes.
#pragma once

#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include <hades/workflow/make_task.hpp>
#include <hades/workflow/text/model.hpp>

namespace hades {

namespace detail {

/// Sums over the feature values of some items or tokens.
struct FeatureSums {
  double parts = 0;
  double values = 0;  ///< Those that are not zero.
  double roots = 0;

  void add(float value) {
    values += value != 0 ? 1 : 0;
    roots += std::sqrt(std::abs(value));
  }

  void add(FeatureView x) {
    ++parts;
    for (const float value : x.dense) {
      add(value);
    }
    for (const SparseEntry entry : x.sparse) {
      add(entry.value);
    }
  }

  void add(const Sequence& x) {
    for (int position = 0; position < x.length(); ++position) {
      add(x.token(position));
    }
  }
};

/// Held-out accuracy stops changing well before this relative gap.
inline constexpr double default_text_gap = 0.02;

}  // namespace detail

/// |x|^2 / (3 M error_cost), for M examples. The best lambda falls with M, and follows the scale of
/// the features and of the loss; held-out accuracy is flat around the 3. |x|^2 is that of a typical
/// item or token. Values are averaged as their square roots, so that one feature on a far larger
/// scale does not decide it. All ranks of the data's group call this, and get the same bits.
template <detail::TextProblem P>
[[nodiscard]] double default_lambda(const TrainingData<P>& data) {
  detail::FeatureSums sums;
  Matrix<double> own_roots(static_cast<int>(data.examples.size()), 1);
  for (int index = 0; index < own_roots.rows(); ++index) {
    sums.add(data.examples[index].input);
    own_roots(index, 0) = std::exchange(sums.roots, 0);
  }
  const Matrix<double> roots = detail::gather_rows(data.group, own_roots);
  const double values = data.group.total(sums.values);
  const double parts = data.group.total(sums.parts);
  const double squared_length =
      values > 0 ? values / parts * std::pow(roots.view().sum() / values, 4) : 1;
  return squared_length / (3 * data.error_cost * roots.rows());
}

/// `data` must outlive the task. The files of `validation` are read as the training files were.
template <detail::TextProblem P>
[[nodiscard]] TrainingTask make_text_task(const TrainingData<P>& data, const Paths& validation = {},
                                          std::string_view named_format = {}) {
  // A likelihood has no loss to follow, and gets |x|^2 / (20 M).
  const double lambda = default_lambda(data);
  TrainingTask task = make_task(data.problem, data.examples,
                                {.lambda = lambda,
                                 .gap = detail::default_text_gap,
                                 .likelihood_lambda = lambda * data.error_cost * 3 / 20},
                                data.group);
  task.digest = data.digest;
  task.training_accuracy = [&data](Weights w) {
    return evaluate(data.problem, w, data.examples, data.vocabulary.labels).accuracy;
  };
  if (!validation.empty()) {
    const auto held_out = std::make_shared<TestData<P>>(
        read_test_data<P>(validation, data.vocabulary, data.format, named_format));
    task.validation_accuracy = [&data, held_out](Weights w) {
      return evaluate(data.problem, w, held_out->examples, held_out->labels).accuracy;
    };
  }
  return task;
}

}  // namespace hades
