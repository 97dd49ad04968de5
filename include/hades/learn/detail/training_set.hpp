// A learner's view of its problem, examples and executor. It hides their types, so that the
// learners' loops are compiled once, however many problems a program has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/result.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/example_loops.hpp>
#include <hades/learn/svm_objective.hpp>

namespace hades::detail {

class TrainingSet {
 public:
  TrainingSet(const TrainingSet&) = delete;
  TrainingSet& operator=(const TrainingSet&) = delete;

  [[nodiscard]] const Group& group() const { return group_; }
  /// The number of examples on this rank.
  [[nodiscard]] int size() const { return size_; }
  /// The number of examples on all ranks.
  [[nodiscard]] int total() const { return total_; }
  [[nodiscard]] int dimension() const { return dimension_; }

  /// The constraints that were asked for together with those that the problem needs; empty if none.
  [[nodiscard]] std::vector<Sign> signs_with(std::vector<Sign> signs) const {
    require<OptionError>(signs.empty() || std::ssize(signs) == dimension_, "there are ",
                         signs.size(), " sign constraints for ", dimension_, " weights");
    if (signs.empty()) {
      return needed_signs_;
    }
    for (std::size_t index = 0; index < needed_signs_.size(); ++index) {
      if (needed_signs_[index] != Sign::any) {
        require<OptionError>(signs[index] == Sign::any || signs[index] == needed_signs_[index],
                             "the problem needs the opposite sign on weight ", index);
        signs[index] = needed_signs_[index];
      }
    }
    return signs;
  }

  void describe(RunDescription& run) const {
    run.count("data of size", total_);
    run.count("data of dimension", dimension_);
    run.examples(size_, [this](ExampleRecorder record) { identify(record); });
  }

 protected:
  TrainingSet(Group group, std::size_t size, int dimension)
      : group_(std::move(group)),
        total_(count_examples(group_, size)),
        size_(static_cast<int>(size)),
        dimension_(dimension) {}
  ~TrainingSet() = default;

  void set_needed_signs(std::vector<Sign> signs) {
    require(signs.empty() || std::ssize(signs) == dimension_, "the problem gives ", signs.size(),
            " signs for ", dimension_, " weights");
    needed_signs_ = std::move(signs);
  }

 private:
  virtual void identify(ExampleRecorder record) const = 0;

  Group group_;
  int total_;
  int size_;
  int dimension_;
  std::vector<Sign> needed_signs_;
};

template <StructuredProblem P, Executor E>
class TrainingSetOf final : public TrainingSet {
 public:
  /// Throws unless there is something to learn from and every example suits the problem. The
  /// arguments must outlive it.
  TrainingSetOf(const P& problem, Examples<P> examples, const E& executor)
      : TrainingSet(group_of(executor), examples.size(), dimension_of(problem)),
        problem(problem),
        examples(examples),
        executor(executor) {
    validate_examples(problem, examples, executor);
    if constexpr (HasConstSigns<P>) {
      set_needed_signs(problem.signs());
    }
  }

  const P& problem;
  Examples<P> examples;
  const E& executor;

 private:
  void identify(ExampleRecorder record) const override {
    const std::vector<double> zero(dimension());
    const auto decoders = make_decoders(problem, executor.workers(), make_oracle<P>);
    for_each_example(executor, size(), [&](int index, int worker) {
      const ExampleOf<P>& example = examples[index];
      Decoder<P>& decoder = decoders[worker];
      decoder.decode(decoder.bind(zero, example));
      SparseVector truth;
      decoder.take_features(example.truth, truth);
      decoder.take_features(decoder.output, decoder.scratch);
      record(index, {example.weight, decoder.loss(), truth, decoder.scratch});
    });
  }
};

}  // namespace hades::detail
