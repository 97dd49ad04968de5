// Communication-efficient distributed BCFW (CoDBCFW), from chapter 4 of the HADES thesis.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include <hades/exec/serial.hpp>
#include <hades/learn/bcfw_run.hpp>
#include <hades/learn/sharded_steps.hpp>
#include <hades/schedule/adaptive.hpp>

namespace hades {

/// Minimises the objective of `Bcfw` on shards that meet once a round. With a `Distributed`
/// executor every rank calls `train` with its own examples, which may be none, and all get the same
/// result. Otherwise the shards take turns in this process.
///
/// Example m belongs to shard m mod K. K ranks that hold their examples by that rule give the same
/// weights, bit for bit, as K shards in one process.
template <Schedule S = Adaptive, Executor E = Serial>
class CoDBcfw {
 public:
  explicit CoDBcfw(BcfwOptions options = {}, Sharding sharding = {}, S schedule = {},
                   E executor = E())
      : options_(std::move(options)),
        sharding_(sharding),
        schedule_(std::move(schedule)),
        executor_(std::move(executor)) {
    const Group group = group_of(executor_);
    options_.validate();
    sharding_.validate(group);
    options_.checkpoint = options_.checkpoint.with_settings(
        {{"solver", "codbcfw"},
         {"shards", sharding_.count(group)},
         {"merge", merge_names[static_cast<int>(sharding_.merge)]},
         {"beta", sharding_.beta},
         {"short rounds", sharding_.short_rounds}});
    options_.checkpoint = detail::tied_to_schedule(options_.checkpoint, schedule_);
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return std::move(train_path(problem, examples, {options_.lambda}, observer).front());
  }

  /// As `Bcfw::train_path`. The observer is called once a round.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    const auto make_steps = [&]<class Block>(std::type_identity<Block>) {
      return detail::ShardedSteps<P, S, E, Block>(problem, examples, options_, schedule_, executor_,
                                                  sharding_);
    };
    return group_of(executor_).together([&] {
      return detail::solve_bcfw(problem, examples, options_, lambdas, executor_, observer,
                                make_steps, sharding_.merge != Merge::average);
    });
  }

 private:
  BcfwOptions options_;
  Sharding sharding_;
  S schedule_;
  E executor_;
};

}  // namespace hades
