// The steps of CoDBCFW: in each round, every shard steps through some of its examples on a copy of
// the weights, and a merge keeps the same part of all their changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/gather.hpp>
#include <hades/learn/detail/bcfw/dealing.hpp>
#include <hades/learn/detail/sharded/merge.hpp>

namespace hades::detail {

[[nodiscard]] inline Dealing dealing_for(const Sharding& sharding, const Group& group) {
  return {.own_sets = sharding.count(group) / group.size(),
          .all_sets = sharding.count(group),
          .steps_are_open = true,
          .steps_may_be_whole = sharding.merge != Merge::average};
}

/// Of all ranks. Work is counted, in the oracle's multiply-adds or from the size of the truth's
/// features, and never timed, so that rounds are the same on every machine.
template <StructuredProblem P, Executor E>
[[nodiscard]] double work_of_a_pass(const TrainingSetOf<P, E>& data) {
  constexpr double per_feature = 150;
  constexpr double per_scattered_feature = 1500;  // Each misses the cache.
  const std::vector<double> zero(data.dimension());
  Decoder<P> decoder(data.problem, make_oracle(data.problem));
  double work = 0;
  for (int index = 0; index < data.size(); ++index) {
    const ExampleOf<P>& example = data.examples[index];
    decoder.example = &example;
    for_example(data.group().share().number(index), [&] {
      decoder.take_features(example.truth, decoder.scratch);
      work += per_feature * decoder.scratch.size() +
              per_scattered_feature * decoder.scratch.singles.size();
      if constexpr (HasCost<OracleOf<P>>) {
        work += std::round(decoder.oracle.cost(decoder.bind(zero, example)));
      }
    });
  }
  return data.group().total(work);
}

/// The members are those that BlockSteps describes. A turn is a pass, and a step one of its rounds.
template <CompiledOnUse Use = void>
class ShardedSteps {
 public:
  /// `shards` are those of this rank. `count_work` gives the `work_of_a_pass`.
  ShardedSteps(const TrainingSet& data, const BcfwOptions& options, const Sharding& sharding,
               ExampleSets shards, FunctionRef<double()> count_work)
      : group_(data.group()),
        merger_(sharding, group_, data.dimension(), data.signs_with(options.signs)),
        shards_(std::move(shards)) {
    const int count = sharding.count(group_);
    const int shard_size = std::max(1, data.total() / count);
    double rounds = std::ceil(1 / options.sample_fraction - rounding);
    if (sharding.short_rounds) {
      // Shards wait for the slowest, which costs more the fewer visits a round has.
      const double balanced = std::max(4, shard_size / options.batch_size);
      // So many merges take about a tenth of the work of a pass.
      const double merge_work = 150.0 * data.dimension() + 1e6;
      const double affordable = count_work() / (10 * merge_work);
      rounds = std::max(rounds, std::min(balanced, affordable / count));
    }
    rounds_per_pass_ = static_cast<int>(std::clamp<double>(rounds, 1, shard_size));
  }

  std::optional<VisitTally> step(Source source, DualState& state, double max_passes) {
    const double round = std::floor(passes_ * rounds_per_pass_ + rounding) + 1;
    passes_ = std::min(round / rounds_per_pass_, max_passes);
    for (const auto& shard : shards_) {
      DualPoint& local = merger_.start_shard(state.point);
      while (steps_owed(*shard) > 0) {
        turn_ += shard->run_batch(source, local, steps_owed(*shard));
      }
      merger_.end_shard(state.point, shard->block_gaps());
    }
    const auto [kept, block_gaps] = merger_.merge(state.point);
    for (const auto& shard : shards_) {
      shard->settle(kept);
    }
    state.end_batch();
    if (passes_ != std::floor(passes_)) {
      return std::nullopt;
    }
    state.end_pass(block_gaps);
    count_levels();
    return std::exchange(turn_, {}).total(group_);
  }

  VisitTally sweep(int part, Weights w, bool feeds, const FixedArray<Primal>& terms) {
    VisitTally tally;
    for (const auto& shard : shards_) {
      tally += shard->sweep(part_size(shard->size(), part, sweep_parts), w, feeds, terms);
    }
    count_levels();
    return tally.total(group_);
  }

  [[nodiscard]] double finest_gaps() const {
    double own = 0;
    for (const auto& shard : shards_) {
      own += shard->finest_gaps();
    }
    return group_.total(own);
  }

  [[nodiscard]] double passes() const { return passes_; }

  /// Of all shards, up to the end of the last whole pass.
  [[nodiscard]] std::span<const LevelUse> levels() const { return levels_; }

  void restart_count() {
    passes_ = 0;
    turn_ = {};
    for (const auto& shard : shards_) {
      shard->restart_count();
    }
  }

  void move_to_truth(double kept) {
    for (const auto& shard : shards_) {
      shard->move_to_truth(kept);
    }
  }

  void visit_state(Archive& archive) {
    archive(passes_);
    archive.skip_in_version(1, sizeof(double));
    archive(levels_, merger_, rounds_per_pass_);
    if (archive.version() > 1) {
      archive(turn_);
    }
    archive.check(rounds_per_pass_ >= 1, "the number of rounds");
    for (const auto& shard : shards_) {
      shard->visit_state(archive);
      archive.check(passes_ >= 0 && steps_owed(*shard) <= 0, "the number of passes");
    }
  }

 private:
  static constexpr int sweep_parts = 4;  ///< The ranks meet after each.
  static constexpr double rounding = 1e-6;

  [[nodiscard]] double steps_owed(const ExampleSet& shard) const {
    return std::ceil(passes_ * shard.size()) - shard.steps();
  }

  void count_levels() {
    std::vector<LevelUse> own;
    for (const auto& shard : shards_) {
      add_levels(own, shard->levels());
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
  Merger<Use> merger_;
  ExampleSets shards_;
  int rounds_per_pass_ = 1;
  double passes_ = 0;
  VisitTally turn_;  ///< Of this rank.
  std::vector<LevelUse> levels_;
};

}  // namespace hades::detail
