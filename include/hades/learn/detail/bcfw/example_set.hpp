// Some examples with their dual state and visiting order, and the threads that step through them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hades/exec/detail/placement.hpp>
#include <hades/learn/detail/bcfw/block_update.hpp>
#include <hades/learn/detail/sampler.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

/// An executor and the scratch space of a batch. The shards of one process share it.
template <StructuredProblem P, Executor E, class Block>
struct Workers {
  Workers(const P& problem, int batch_size, const E& executor)
      : executor(executor), proposals(batch_size) {
    workspaces.reserve(executor.workers());
    for (int worker = 0; worker < executor.workers(); ++worker) {
      workspaces.push_back({{problem, make_oracle(problem)}});
    }
  }

  [[nodiscard]] Decoder<P>& first_decoder() { return workspaces.front().decoder; }

  const E& executor;
  std::vector<Workspace<P, Block>> workspaces;
  std::vector<Proposal> proposals;
  Placement placement;
};

template <StructuredProblem P, Schedule S, class Block>
struct ExampleSet {
  /// A round of the sampler covers the share `fraction` of the examples.
  ExampleSet(DealtExamples<P> examples, const BcfwOptions& options, const S& schedule,
             double fraction)
      : update(examples, options, schedule),
        sampler(examples.size(), options.sampling, fraction,
                options.seed ^ mix_bits(examples.among_all.index)) {}

  /// Proposes a batch in parallel and commits it in order, without going past `max_passes`.
  template <Executor E>
  void run_batch(Workers<P, E, Block>& workers, DualPoint& point, double max_passes) {
    if (sampler.round_is_over()) {
      sampler.start_round(update.gaps());
    }
    std::vector<Proposal>& proposals = workers.proposals;
    const DealtExamples<P>& examples = update.examples();
    const auto batch = sampler.next_batch(static_cast<int>(proposals.size()), max_passes);
    const int count = static_cast<int>(batch.size());
    for (int slot = 0; slot < count; ++slot) {
      proposals[slot].position = batch[slot];
      proposals[slot].visit = {.example = examples.among_all.number(batch[slot]),
                               .draw = sampler.draw()};
    }
    update.prefetch_examples(batch);
    const auto propose = [&](int slot, int worker) {
      prefetch(examples[batch[std::min(slot + 1, count - 1)]].input);
      for_example(proposals[slot].visit.example,
                  [&] { update.propose(proposals[slot], point, workers.workspaces[worker]); });
    };
    workers.placement.run_batch(workers.executor, count, propose,
                                [&](int slot) { update.commit(proposals[slot], point); });
  }

  void visit_state(Archive& archive, Decoder<P>& decoder) {
    archive(sampler);
    update.visit_state(archive, decoder);
  }

  BlockUpdate<P, S, Block> update;
  Sampler sampler;
};

}  // namespace hades::detail
