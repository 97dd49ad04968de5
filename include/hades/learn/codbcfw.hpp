// Communication-efficient distributed BCFW (CoDBCFW), from chapter 4 of the HADES thesis.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include <hades/exec/serial.hpp>
#include <hades/learn/detail/bcfw/run.hpp>
#include <hades/learn/detail/sharded/sharded_steps.hpp>
#include <hades/schedule/adaptive.hpp>
#include <hades/schedule/composed.hpp>
#include <hades/schedule/thesis.hpp>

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
    options_.validate();
    detail::validate_schedule(schedule_);
    sharding_.validate(detail::group_of(executor_));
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
    const Group group = detail::group_of(executor_);
    return group.together([&] {
      BcfwOptions options =
          detail::bcfw_options_for_run(options_, "codbcfw", schedule_, group, examples.size());
      Sharding sharding = sharding_;
      detail::take_saved_tuning(sharding, options.checkpoint, group);
      sharding.validate(group);
      options.checkpoint = options.checkpoint.with_settings(
          detail::with_tuning({{"shards", sharding.count(group)}}, sharding),
          detail::Chooser::learner);
      const auto make_steps = [&]<class Block>(std::type_identity<Block>) {
        return detail::ShardedSteps<P, S, E, Block>(problem, examples, options, schedule_,
                                                    executor_, sharding);
      };
      return detail::solve_bcfw(problem, examples, options, lambdas, executor_, observer,
                                make_steps, sharding.merge != Merge::average);
    });
  }

 private:
  BcfwOptions options_;
  Sharding sharding_;
  S schedule_;
  E executor_;
};

}  // namespace hades
