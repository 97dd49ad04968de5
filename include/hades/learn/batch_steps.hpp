// The steps of BCFW in one process: batch after batch, straight on the weights.
#pragma once

#include <cmath>
#include <span>

#include <hades/learn/shard.hpp>

namespace hades::detail {

template <StructuredProblem P, Schedule S, Executor E, class Block>
class BatchSteps {
 public:
  BatchSteps(const P& problem, Examples<P> examples, const BcfwOptions& options, const S& schedule,
             const E& executor)
      : crew_(problem, options.batch_size, executor),
        shard_({.held = examples, .total = static_cast<int>(examples.size())}, options, schedule,
               options.sample_fraction) {}

  void step(DualState& state, double max_passes) {
    const double whole_passes = std::floor(passes());
    shard_.run_batch(crew_, state.point, max_passes);
    state.end_batch();
    if (passes() >= whole_passes + 1) {
      state.end_pass(estimated_gap());
    }
  }

  [[nodiscard]] double passes() const { return shard_.sampler.passes(); }
  [[nodiscard]] bool may_sweep() const { return shard_.sampler.round_is_over(); }
  [[nodiscard]] double estimated_gap() const { return shard_.update.estimated_gap(); }
  [[nodiscard]] std::span<const LevelUse> levels() const { return shard_.update.levels(); }

  void restart_count() { shard_.sampler.restart_count(); }
  void fade(double kept) { shard_.update.fade(crew_.first_decoder(), kept); }
  void add_blocks(FeatureSink out) { shard_.update.add_blocks(crew_.first_decoder(), out); }
  void visit_state(Archive& archive) { shard_.visit_state(archive, crew_.first_decoder()); }

 private:
  Crew<P, E, Block> crew_;
  Shard<P, S, Block> shard_;
};

}  // namespace hades::detail
