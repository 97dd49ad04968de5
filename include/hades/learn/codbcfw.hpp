// Communication-efficient distributed BCFW (CoDBCFW), from chapter 4 of the HADES thesis.
#pragma once

#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/preparation.hpp>
#include <hades/learn/detail/bcfw/run.hpp>
#include <hades/learn/detail/learner.hpp>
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
class CoDBcfw : public detail::Learner<BcfwOptions, E> {
 public:
  explicit CoDBcfw(BcfwOptions options = {}, Sharding sharding = {}, S schedule = {},
                   E executor = E())
      : detail::Learner<BcfwOptions, E>(std::move(options), std::move(executor)),
        sharding_(sharding),
        schedule_(std::move(schedule)) {
    detail::validate_schedule(schedule_);
    sharding_.validate(detail::group_of(this->executor()));
  }

  using detail::Learner<BcfwOptions, E>::train;

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return std::move(train_path(problem, examples, {this->options().lambda}, observer).front());
  }

  /// As `Bcfw::train_path`. The observer is called once a round.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, BcfwOptions& options) {
      Sharding sharding = sharding_;
      detail::Circumstances given = circumstances_of(data, options, schedule_);
      given.is_sharded = true;
      const auto describe = [&](detail::RunDescription& run) {
        run.text("solver", "codbcfw");
        sharding.describe(run, data.group());
        sharding.validate(data.group());
        describe_schedule(run, schedule_);
      };
      const detail::Effort effort = settle(data, options, lambdas, std::move(given), describe);
      detail::ExampleSets shards =
          deal(data, options, effort, schedule_, detail::dealing_for(sharding, data.group()));
      detail::ShardedSteps<> steps(data, options, sharding, std::move(shards),
                                   [&] { return detail::work_of_a_pass(data); });
      return detail::BcfwRun(data, options, effort, steps).solve_path(lambdas, observer);
    });
  }

 private:
  Sharding sharding_;
  S schedule_;
};

}  // namespace hades
