// Training on text files: the default regularisation, and the task that `train` takes.
#pragma once

#include <cmath>
#include <memory>
#include <string_view>

#include <hades/workflow/make_task.hpp>
#include <hades/workflow/text_model.hpp>

namespace hades {

namespace detail {

/// A typical squared length of the features of an item or token. Values are averaged as their
/// square roots, so that one feature on a far larger scale does not decide it.
class FeatureScale {
 public:
  void add(FeatureView x) {
    ++parts_;
    for (const float value : x.dense) {
      add_value(value);
    }
    for (const SparseEntry entry : x.sparse) {
      add_value(entry.value);
    }
  }

  void add(const Sequence& x) {
    for (int position = 0; position < x.length(); ++position) {
      add(x.token(position));
    }
  }

  [[nodiscard]] double squared_length() const {
    return values_ > 0 ? values_ / parts_ * std::pow(roots_ / values_, 4) : 1;
  }

 private:
  void add_value(float value) {
    values_ += value != 0 ? 1 : 0;
    roots_ += std::sqrt(std::abs(value));
  }

  double parts_ = 0;
  double values_ = 0;
  double roots_ = 0;
};

}  // namespace detail

/// Held-out accuracy stops changing well before this relative gap.
inline constexpr double default_text_gap = 0.02;

/// |x|^2 / (3 M error_cost), for M examples. The best lambda falls with M, and follows the scale of
/// the features and of the loss; held-out accuracy is flat around the 3.
template <TextProblem P>
[[nodiscard]] double default_lambda(const TrainingData<P>& data) {
  detail::FeatureScale scale;
  for (const auto& example : data.examples) {
    scale.add(example.input);
  }
  return scale.squared_length() / (3 * data.error_cost * data.examples.size());
}

/// `data` must outlive the task. The files of `validation` are read as the training files were.
template <TextProblem P>
[[nodiscard]] TrainingTask make_text_task(const TrainingData<P>& data, const Paths& validation = {},
                                          std::string_view named_format = {}) {
  // A likelihood has no loss to follow, and gets |x|^2 / (20 M).
  const double lambda = default_lambda(data);
  TrainingTask task = make_task(data.problem, data.examples,
                                {.lambda = lambda,
                                 .gap = default_text_gap,
                                 .likelihood_lambda = lambda * data.error_cost * 3 / 20});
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
