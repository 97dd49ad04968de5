// The steps of BCFW in one process: batch after batch, straight on the weights.
#pragma once

#include <cmath>
#include <span>
#include <utility>

#include <hades/learn/detail/bcfw/example_set.hpp>

namespace hades::detail {

class LocalSteps {
 public:
  /// Takes a single set.
  explicit LocalSteps(ExampleSets sets) : examples_(std::move(sets.front())) {}

  void step(DualState& state, double max_passes) {
    const double whole_passes = std::floor(passes());
    examples_->run_batch(state.point, max_passes);
    state.end_batch();
    if (passes() >= whole_passes + 1) {
      state.end_pass(estimated_gap());
    }
  }

  [[nodiscard]] double passes() const { return examples_->sampler.passes(); }
  [[nodiscard]] bool may_sweep() const { return examples_->sampler.round_is_over(); }
  [[nodiscard]] double estimated_gap() const { return examples_->estimated_gap(); }
  [[nodiscard]] std::span<const LevelUse> levels() const { return examples_->levels(); }

  void restart_count() { examples_->sampler.restart_count(); }
  void move_to_truth(double kept) { examples_->move_to_truth(kept); }
  void visit_state(Archive& archive) { examples_->visit_state(archive); }

 private:
  std::unique_ptr<ExampleSet> examples_;
};

}  // namespace hades::detail
