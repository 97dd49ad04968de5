// Deals a rank's examples to its sets, and gives each the threads and the blocks of its problem.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <type_traits>

#include <hades/learn/detail/bcfw/block_update.hpp>
#include <hades/learn/detail/bcfw/feature_block.hpp>
#include <hades/learn/detail/bcfw/output_block.hpp>

namespace hades::detail {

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

template <StructuredProblem P>
using EvaluationOracleOf = decltype(make_evaluation_oracle(std::declval<const P&>()));

/// Whether a working set can be kept as outputs alone.
template <class P>
concept RatesOutputs = HasValue<OracleOf<P>, OutputOf<P>> && std::equality_comparable<OutputOf<P>>;

/// The scratch space of the threads. The sets of one process share it.
template <StructuredProblem P, class Block>
class Workers {
 public:
  Workers(const P& problem, int workers, const BcfwOptions& options, const Prices& prices)
      : searchers(workers,
                  [&](int /*worker*/) {
                    return Searcher<P, Block>(problem, make_oracle(problem), prices,
                                              options.time_levels);
                  }),
        proposals(options.batch_size),
        evaluators_(HasConstMakeEvaluationOracle<P> ? workers : 0, [&](int /*worker*/) {
          return Evaluator(problem, make_evaluation_oracle(problem), prices, options.time_levels);
        }) {}

  FixedArray<Searcher<P, Block>> searchers;
  FixedArray<Proposal> proposals;

  /// The searcher with which a worker measures the primal.
  auto& evaluator(int worker) const {
    if constexpr (HasConstMakeEvaluationOracle<P>) {
      return evaluators_[worker];
    } else {
      return searchers[worker];
    }
  }

 private:
  using Evaluator = Searcher<P, Block, EvaluationOracleOf<P>>;

  FixedArray<Evaluator> evaluators_;
};

template <StructuredProblem P, Schedule S, Executor E, BlockFor<Decoder<P>> Block>
class ExampleSetOf final : public ExampleSet {
 public:
  /// `options` and `executor` must outlive it.
  ExampleSetOf(DealtExamples<P> examples, const BcfwOptions& options, const Effort& effort,
               const S& schedule, const Dealing& dealing, const E& executor,
               std::shared_ptr<Workers<P, Block>> workers)
      : ExampleSet({examples.size(), examples.among_held, examples.among_all}, options, effort,
                   dealing.round_fraction, workers->proposals),
        update(examples, options, effort, schedule),
        executor_(executor),
        workers_(std::move(workers)),
        steps_are_open_(dealing.steps_are_open) {}

  BlockUpdate<P, S, Block> update;

  [[nodiscard]] Searcher<P, Block>& first_searcher() const { return workers_->searchers[0]; }

  void settle(double kept) override { update.settle(kept); }
  void move_to_truth(double kept) override { update.move_to_truth(first_searcher(), kept); }

 private:
  void step(std::span<Proposal> batch, Source source, DualPoint& point,
            Placement& placement) override {
    const int count = static_cast<int>(batch.size());
    update.prefetch_examples(batch);
    const auto propose = [&](int slot, int worker) {
      update.prefetch_visit(batch[std::min(slot + 1, count - 1)].position);
      for_example(batch[slot].visit.example,
                  [&] { update.propose(batch[slot], source, point, workers_->searchers[worker]); });
    };
    const auto commit = [&](int slot) { update.commit(batch[slot], point, steps_are_open_); };
    placement.run_batch(executor_, count, propose, commit);
  }

  void measure(const FixedArray<Measurement>& measured, Weights w, bool feeds) override {
    const int count = measured.size();
    const DealtExamples<P>& examples = update.examples();
    for_each_in_chunks(executor_, count, [&](int slot, int worker) {
      const int position = measured[slot].position;
      update.prefetch_visit(measured[std::min(slot + 1, count - 1)].position);
      if (examples[position].weight > 0) {
        for_example(examples.among_all.number(position),
                    [&] { update.measure(measured[slot], w, feeds, workers_->evaluator(worker)); });
      }
    });
  }

  void visit_schedule(Archive& archive) override { update.visit_schedule(archive); }
  void visit_blocks(Archive& archive) override {
    update.visit_blocks(archive, first_searcher().decoder);
  }

  const E& executor_;
  std::shared_ptr<Workers<P, Block>> workers_;
  bool steps_are_open_;
};

template <class Block, StructuredProblem P, Executor E, Schedule S>
[[nodiscard]] ExampleSets deal(const TrainingSetOf<P, E>& data, const BcfwOptions& options,
                               const Effort& effort, const S& schedule, const Dealing& dealing) {
  const auto workers = std::make_shared<Workers<P, Block>>(data.problem, data.executor.workers(),
                                                           options, effort.prices());
  ExampleSets sets(dealing.own_sets);
  for (int own = 0; own < dealing.own_sets; ++own) {
    const DealtExamples<P> examples{data.examples,
                                    {own, dealing.own_sets},
                                    {data.group().share().number(own), dealing.all_sets},
                                    data.total()};
    sets[own].reset(new ExampleSetOf<P, S, E, Block>(examples, options, effort, schedule, dealing,
                                                     data.executor, workers));
  }
  return sets;
}

/// Returns use(std::type_identity<Block>) for the form of block that is asked for.
template <StructuredProblem P>
auto with_block_type(bool keeps_features, const auto& use) {
  if constexpr (RatesOutputs<P>) {
    if (!keeps_features) {
      return use(std::type_identity<OutputBlock<OutputOf<P>>>{});
    }
  }
  return use(std::type_identity<FeatureBlock<OutputOf<P>>>{});
}

/// The sets of this rank. All arguments must outlive them.
template <StructuredProblem P, Executor E, Schedule S>
[[nodiscard]] ExampleSets deal(const TrainingSetOf<P, E>& data, const BcfwOptions& options,
                               const Effort& effort, const S& schedule, const Dealing& dealing) {
  return with_block_type<P>(effort.keeps_features() || !dealing.steps_may_be_whole,
                            [&]<class Block>(std::type_identity<Block> /*form*/) {
                              return deal<Block>(data, options, effort, schedule, dealing);
                            });
}

}  // namespace hades::detail
