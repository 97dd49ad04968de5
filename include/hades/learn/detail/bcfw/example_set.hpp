// Some examples with their dual state and visiting order, and the threads that step through them.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include <hades/exec/detail/placement.hpp>
#include <hades/learn/detail/bcfw/block_update.hpp>
#include <hades/learn/detail/bcfw/feature_block.hpp>
#include <hades/learn/detail/bcfw/output_block.hpp>
#include <hades/learn/detail/sampler.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

/// All that BCFW's loops know of the examples: nothing of the problem, the schedule or the blocks.
/// The members but `run_batch` are those of BlockUpdate.
class ExampleSet {
 public:
  virtual ~ExampleSet() = default;

  Sampler sampler;

  /// Proposes a batch in parallel and commits it in order, without going past `max_passes`.
  virtual void run_batch(DualPoint& point, double max_passes) = 0;

  [[nodiscard]] virtual double estimated_gap() const = 0;
  [[nodiscard]] virtual std::span<const LevelUse> levels() const = 0;
  virtual void settle(double kept) = 0;
  virtual void move_to_truth(double kept) = 0;
  virtual void visit_state(Archive& archive) = 0;

 protected:
  ExampleSet(int size, const BcfwOptions& options, double round_fraction, int number)
      : sampler(size, options.sampling, round_fraction, options.seed ^ mix_bits(number)) {}
};

using ExampleSets = std::vector<std::unique_ptr<ExampleSet>>;

/// How the examples of a rank are dealt to its sets.
struct Dealing {
  int own_sets = 1;
  int all_sets = 1;             ///< Of all ranks.
  double round_fraction = 1;    ///< The share of a set that a round of its sampler covers.
  bool steps_are_open = false;  ///< Whether a merge will `settle` them.
  /// Pairwise steps between outputs need this. If every step is cut, no corner is ever emptied,
  /// and the nearly empty ones block all later steps.
  bool steps_may_be_whole = true;
};

/// The scratch space of a batch. The sets of one process share it.
template <StructuredProblem P, class Block>
struct Workers {
  Workers(const P& problem, int workers, int batch_size)
      : workspaces(workers, [&] { return Workspace<P, Block>{{problem, make_oracle(problem)}}; }),
        proposals(batch_size) {}

  PerWorker<Workspace<P, Block>> workspaces;
  std::vector<Proposal> proposals;
  Placement placement;
};

template <StructuredProblem P, Schedule S, Executor E, class Block>
class ExampleSetOf final : public ExampleSet {
 public:
  /// `options` and `executor` must outlive it.
  ExampleSetOf(DealtExamples<P> examples, const BcfwOptions& options, const S& schedule,
               const Dealing& dealing, const E& executor,
               std::shared_ptr<Workers<P, Block>> workers)
      : ExampleSet(examples.size(), options, dealing.round_fraction, examples.among_all.index),
        update_(examples, options, schedule, dealing.steps_are_open),
        executor_(executor),
        workers_(std::move(workers)) {}

  [[nodiscard]] const BlockUpdate<P, S, Block>& update() const { return update_; }

  void run_batch(DualPoint& point, double max_passes) override {
    if (sampler.round_is_over()) {
      sampler.start_round(update_.gaps());
    }
    std::vector<Proposal>& proposals = workers_->proposals;
    const DealtExamples<P>& examples = update_.examples();
    const auto batch = sampler.next_batch(static_cast<int>(proposals.size()), max_passes);
    const int count = static_cast<int>(batch.size());
    for (int slot = 0; slot < count; ++slot) {
      proposals[slot].position = batch[slot];
      proposals[slot].visit = {.example = examples.among_all.number(batch[slot]),
                               .draw = sampler.draw()};
    }
    update_.prefetch_examples(batch);
    const auto propose = [&](int slot, int worker) {
      prefetch(examples[batch[std::min(slot + 1, count - 1)]].input);
      for_example(proposals[slot].visit.example,
                  [&] { update_.propose(proposals[slot], point, workers_->workspaces[worker]); });
    };
    workers_->placement.run_batch(executor_, count, propose,
                                  [&](int slot) { update_.commit(proposals[slot], point); });
  }

  [[nodiscard]] double estimated_gap() const override { return update_.estimated_gap(); }
  [[nodiscard]] std::span<const LevelUse> levels() const override { return update_.levels(); }
  void settle(double kept) override { update_.settle(kept); }
  void move_to_truth(double kept) override { update_.move_to_truth(first_decoder(), kept); }

  void visit_state(Archive& archive) override {
    archive(sampler);
    update_.visit_state(archive, first_decoder());
  }

 private:
  [[nodiscard]] Decoder<P>& first_decoder() const { return workers_->workspaces[0].decoder; }

  BlockUpdate<P, S, Block> update_;
  const E& executor_;
  std::shared_ptr<Workers<P, Block>> workers_;
};

template <class Block, StructuredProblem P, Executor E, Schedule S>
[[nodiscard]] ExampleSets deal_as(const TrainingSetOf<P, E>& data, const BcfwOptions& options,
                                  const S& schedule, const Dealing& dealing) {
  const auto workers = std::make_shared<Workers<P, Block>>(data.problem, data.executor.workers(),
                                                           options.batch_size);
  ExampleSets sets(dealing.own_sets);
  for (int own = 0; own < dealing.own_sets; ++own) {
    const DealtExamples<P> examples{data.examples,
                                    {own, dealing.own_sets},
                                    {data.group().share().number(own), dealing.all_sets},
                                    data.total()};
    sets[own].reset(new ExampleSetOf<P, S, E, Block>(examples, options, schedule, dealing,
                                                     data.executor, workers));
  }
  return sets;
}

/// The sets of this rank, with the form of block that suits the problem.
template <StructuredProblem P, Executor E, Schedule S>
[[nodiscard]] ExampleSets deal(const TrainingSetOf<P, E>& data, const BcfwOptions& options,
                               const S& schedule, const Dealing& dealing) {
  if constexpr (HasValue<OracleOf<P>, OutputOf<P>> && std::equality_comparable<OutputOf<P>>) {
    if (options.cache_size > 0 && dealing.steps_may_be_whole) {
      return deal_as<OutputBlock<OutputOf<P>>>(data, options, schedule, dealing);
    }
  }
  return deal_as<FeatureBlock>(data, options, schedule, dealing);
}

}  // namespace hades::detail
