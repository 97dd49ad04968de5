// The steps of CoDBCFW: in each round, every shard steps through some of its examples on a copy of
// the weights, and a merge keeps the same part of all their changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <hades/core/detail/gather.hpp>
#include <hades/learn/detail/bcfw/example_set.hpp>
#include <hades/learn/detail/sharded/merge.hpp>

namespace hades::detail {

template <StructuredProblem P, Schedule S, Executor E, class Block>
class ShardedSteps {
 public:
  ShardedSteps(const P& problem, Examples<P> examples, const BcfwOptions& options,
               const S& schedule, const E& executor, const Sharding& sharding)
      : group_(group_of(executor)),
        workers_(problem, options.batch_size, executor),
        merger_(sharding, group_, static_cast<int>(problem.dimension()),
                signs_for(problem, options.signs)) {
    const int total = count_examples(group_, examples.size());
    const int count = sharding.count(group_);
    const int own_count = count / group_.size();
    shards_.reserve(own_count);
    for (int own = 0; own < own_count; ++own) {
      const DealtExamples<P> part{
          examples, {own, own_count}, {group_.share().number(own), count}, total};
      shards_.emplace_back(part, options, schedule, 1);
      shards_.back().update.keep_steps_open();
    }
    const int shard_size = std::max(1, total / count);
    double rounds = std::ceil(1 / options.sample_fraction - rounding);
    if (sharding.short_rounds) {
      // Shards wait for the slowest, which costs more the fewer visits a round has.
      const double balanced = std::max(4, shard_size / options.batch_size);
      rounds = std::max(rounds, std::min(balanced, affordable_rounds(problem, examples) / count));
    }
    rounds_per_pass_ = static_cast<int>(std::clamp<double>(rounds, 1, shard_size));
  }

  void step(DualState& state, double max_passes) {
    const double round = std::floor(passes_ * rounds_per_pass_ + rounding) + 1;
    passes_ = std::min(round / rounds_per_pass_, max_passes);
    for (auto& shard : shards_) {
      DualPoint& local = merger_.start_shard(state.point);
      while (!shard.sampler.has_reached(passes_)) {
        shard.run_batch(workers_, local, passes_);
      }
      merger_.end_shard(state.point, shard.update.estimated_gap());
    }
    const auto [kept, block_gaps] = merger_.merge(state.point);
    estimated_gap_ = block_gaps;
    for (auto& shard : shards_) {
      shard.update.settle(kept);
    }
    state.end_batch();
    if (may_sweep()) {
      state.end_pass(estimated_gap_);
      count_levels();
    }
  }

  [[nodiscard]] double passes() const { return passes_; }
  [[nodiscard]] bool may_sweep() const { return passes_ == std::floor(passes_); }
  [[nodiscard]] double estimated_gap() const { return estimated_gap_; }

  /// Of all shards, up to the end of the last whole pass.
  [[nodiscard]] std::span<const LevelUse> levels() const { return levels_; }

  void restart_count() {
    passes_ = 0;
    for (auto& shard : shards_) {
      shard.sampler.restart_count();
    }
  }

  void move_to_truth(double kept) {
    for (auto& shard : shards_) {
      shard.update.move_to_truth(workers_.first_decoder(), kept);
    }
  }

  /// Those of this rank.
  void add_blocks(FeatureSink out) {
    for (auto& shard : shards_) {
      shard.update.add_blocks(workers_.first_decoder(), out);
    }
  }

  void visit_state(Archive& archive) {
    archive(passes_, estimated_gap_, levels_, merger_, rounds_per_pass_);
    archive.check(rounds_per_pass_ >= 1, "the number of rounds");
    for (auto& shard : shards_) {
      shard.visit_state(archive, workers_.first_decoder());
      archive.check(passes_ >= 0 && shard.sampler.has_reached(passes_), "the number of passes");
    }
  }

 private:
  static constexpr double rounding = 1e-6;

  /// The number of merges that take about a tenth of the work of one pass over all examples. Work
  /// is counted, in the oracle's multiply-adds or from the size of the truth's features, and never
  /// timed, so that rounds are the same on every machine.
  double affordable_rounds(const P& problem, Examples<P> examples) {
    constexpr double per_feature = 150;
    constexpr double per_scattered_feature = 1500;  // Each misses the cache.
    const double merge_work = 150.0 * problem.dimension() + 1e6;
    const std::vector<double> zero(problem.dimension());
    Decoder<P>& decoder = workers_.first_decoder();
    double work = 0;
    for (int index = 0; index < std::ssize(examples); ++index) {
      const ExampleOf<P>& example = examples[index];
      for_example(group_.share().number(index), [&] {
        problem.add_features(example.input, example.truth, decoder.buffer.compact_sink());
        decoder.buffer.take(decoder.scratch);
        work += per_feature * decoder.scratch.size() +
                per_scattered_feature * decoder.scratch.singles.size();
        if constexpr (HasCost<OracleOf<P>>) {
          work += std::round(decoder.oracle.cost(decoder.bind(zero, example)));
        }
      });
    }
    return group_.total(work) / (10 * merge_work);
  }

  void count_levels() {
    std::vector<LevelUse> own;
    for (const auto& shard : shards_) {
      add_levels(own, shard.update.levels());
    }
    levels_.clear();
    for (const std::vector<LevelUse>& levels : gather_arrays(group_, own)) {
      add_levels(levels_, levels);
    }
  }

  static void add_levels(std::vector<LevelUse>& sum, std::span<const LevelUse> levels) {
    sum.resize(std::max(sum.size(), levels.size()));
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
      sum[depth] += levels[depth];
    }
  }

  Group group_;
  Workers<P, E, Block> workers_;
  Merger merger_;
  std::vector<ExampleSet<P, S, Block>> shards_;
  int rounds_per_pass_ = 1;
  double passes_ = 0;
  double estimated_gap_ = 0;
  std::vector<LevelUse> levels_;
};

}  // namespace hades::detail
