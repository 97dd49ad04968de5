// The steps of BCFW in one process: batch after batch, straight on the weights.
#pragma once

#include <cmath>
#include <span>

#include <hades/learn/detail/bcfw/example_set.hpp>

namespace hades::detail {

template <StructuredProblem P, Schedule S, Executor E, class Block>
class LocalSteps {
 public:
  LocalSteps(const P& problem, Examples<P> examples, const BcfwOptions& options, const S& schedule,
             const E& executor)
      : workers_(problem, options.batch_size, executor),
        examples_({.held = examples, .total = static_cast<int>(examples.size())}, options, schedule,
                  options.sample_fraction) {}

  void step(DualState& state, double max_passes) {
    const double whole_passes = std::floor(passes());
    examples_.run_batch(workers_, state.point, max_passes);
    state.end_batch();
    if (passes() >= whole_passes + 1) {
      state.end_pass(estimated_gap());
    }
  }

  [[nodiscard]] double passes() const { return examples_.sampler.passes(); }
  [[nodiscard]] bool may_sweep() const { return examples_.sampler.round_is_over(); }
  [[nodiscard]] double estimated_gap() const { return examples_.update.estimated_gap(); }
  [[nodiscard]] std::span<const LevelUse> levels() const { return examples_.update.levels(); }

  void restart_count() { examples_.sampler.restart_count(); }
  void move_to_truth(double kept) {
    examples_.update.move_to_truth(workers_.first_decoder(), kept);
  }
  void add_blocks(FeatureSink out) { examples_.update.add_blocks(workers_.first_decoder(), out); }
  void visit_state(Archive& archive) { examples_.visit_state(archive, workers_.first_decoder()); }

 private:
  Workers<P, E, Block> workers_;
  ExampleSet<P, S, Block> examples_;
};

}  // namespace hades::detail
