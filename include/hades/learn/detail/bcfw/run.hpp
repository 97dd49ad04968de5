// The loop of BCFW, sharded or not: steps, and the sweeps that measure the gap between them.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/bcfw/feature_block.hpp>
#include <hades/learn/detail/bcfw/output_block.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/resume/data_identity.hpp>
#include <hades/learn/detail/resume/stages.hpp>
#include <hades/learn/svm_objective.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades::detail {

/// Decides when a sweep is worth its cost. The sum of the block gaps comes free, but is stale and
/// describes the last iterate, so each sweep calibrates it against the true gap.
class GapForecast {
 public:
  [[nodiscard]] bool sweep_is_due(double passes, double estimate, double target) const {
    return passes >= earliest_ && (calibration_ * estimate <= target || passes >= latest_);
  }

  void calibrate(double passes, double estimate, double gap) {
    calibration_ = estimate > 0 ? gap / estimate : 1;
    earliest_ = std::max(passes + 1, 1.05 * passes);
    latest_ = 2 * passes + 4;
  }

  void visit_state(Archive& archive) { archive(calibration_, earliest_, latest_); }

 private:
  double calibration_ = 0.25;
  double earliest_ = 1;
  double latest_ = 16;
};

/// The schedule's name, and the bytes that its state takes at the start, which tell unnamed
/// schedules apart, and a parsed one from its type.
template <Schedule S>
[[nodiscard]] Settings schedule_settings(const S& schedule) {
  std::size_t size = 0;
  Archive counter([&](std::string_view bytes) { size += bytes.size(); });
  typename SharingForm<S>::Shared shared{};
  typename S::State state{};
  counter(shared, state);
  return {{"schedule", schedule_name(schedule)},
          Setting("schedule state of size", size).if_absent(size)};
}

/// The options of one run on `count` examples, with what was left open settled, and with a
/// checkpoint that resumes only under this solver and schedule.
template <Schedule S>
[[nodiscard]] BcfwOptions bcfw_options_for_run(const BcfwOptions& given, const char* solver,
                                               const S& schedule, const Group& group,
                                               std::size_t count) {
  BcfwOptions options = options_for_run(given, group);
  options.batch_size = batch_size_for(options.batch_size, count_examples(group, count));
  if (options.checkpoint) {
    options.checkpoint = options.checkpoint.with_settings({{"solver", solver}}, Chooser::learner)
                             .with_settings(schedule_settings(schedule), Chooser::learner);
  }
  return options;
}

/// The owner of the blocks: LocalSteps or ShardedSteps.
template <class T>
concept BlockSteps = requires(T& steps, DualState& state, double max_passes) {
  steps.step(state, max_passes);
  { steps.passes() } -> std::same_as<double>;
  { steps.may_sweep() } -> std::same_as<bool>;
  { steps.estimated_gap() } -> std::same_as<double>;
};

template <StructuredProblem P, Executor E, BlockSteps Steps>
class BcfwRun {
 public:
  /// Starts at `options.lambda`. All arguments must outlive it.
  BcfwRun(const P& problem, Examples<P> examples, const BcfwOptions& options, const E& executor,
          Steps& steps)
      : problem_(problem),
        examples_(examples),
        options_(options),
        executor_(executor),
        steps_(steps),
        state_(static_cast<int>(problem.dimension()), options, signs_for(problem, options.signs)) {}

  [[nodiscard]] const DualState& state() const { return state_; }

  /// One result for each of `lambdas`, in their order. None may exceed `options.lambda`.
  std::vector<Result> solve_path(const std::vector<double>& lambdas, const Observer& observer) {
    std::vector<std::size_t> order(lambdas.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t index) { return lambdas[index]; });

    const Checkpoint checkpoint = tied_to_run(options_.checkpoint, options_.settings(lambdas),
                                              problem_, examples_, executor_);
    Stages stages("lambda path", checkpoint, group_of(executor_), problem_.dimension());
    std::vector<Result> results(lambdas.size());
    for (const std::size_t index : order) {
      results[index] = stages.next([&](const Checkpoint& stage) {
        lower_lambda(lambdas[index]);
        return solve(observer, stage);
      });
    }
    return results;
  }

 private:
  /// Keeps the weights, by moving mass to the truths in proportion.
  void lower_lambda(double lambda) {
    if (lambda < state_.point.lambda) {
      steps_.move_to_truth(lambda / state_.point.lambda);
      state_.lower_lambda(lambda);
    }
  }

  /// Continues from the present or the saved state until a stopping rule holds. A sweep that ends
  /// the run changes nothing, so a run that resumes from there ends in the same way.
  Result solve(const Observer& observer, const Checkpoint& checkpoint) {
    Monitor monitor(options_.stop, observer, group_of(executor_));
    monitor.progress.weights = [this] { return state_.point.iterate.average(); };
    monitor.progress.dual = [this] { return state_.dual(); };
    GapForecast forecast;
    steps_.restart_count();
    monitor.resume(checkpoint, [&](Archive& archive) { archive(state_, steps_, forecast); });
    for (advance(monitor); monitor.running(); advance(monitor)) {
      if (sweep_is_due(forecast)) {
        Result result = measure();
        monitor.check_gap(result.primal, *result.dual);
        if (!monitor.running()) {
          return monitor.finish(std::move(result));
        }
        forecast.calibrate(steps_.passes(), steps_.estimated_gap(), *result.gap());
      }
      steps_.step(state_, options_.stop.max_passes);
    }
    return monitor.finish(measure());
  }

  void advance(Monitor& monitor) const {
    monitor.progress.levels = steps_.levels();
    monitor.advance(steps_.passes());
  }

  [[nodiscard]] bool sweep_is_due(const GapForecast& forecast) const {
    const Stopping& stop = options_.stop;
    return steps_.may_sweep() && stop.wants_gap() &&
           forecast.sweep_is_due(steps_.passes(), steps_.estimated_gap(),
                                 stop.gap_target(state_.dual()));
  }

  /// Pairs the primal of the averaged weights with the dual of the last iterate, the best of each.
  [[nodiscard]] Result measure() {
    state_.refresh_dual();
    return measured_result(problem_, examples_, state_.point.iterate.average(), state_.dual(),
                           state_.point.lambda, executor_);
  }

  const P& problem_;
  Examples<P> examples_;
  const BcfwOptions& options_;
  const E& executor_;
  Steps& steps_;
  DualState state_;
};

/// Solves for each of `lambdas`, with the steps that make_steps(std::type_identity<Block>) returns
/// for the form of block that suits the problem. Pairwise steps between outputs need `whole_steps`:
/// if every step is cut, no corner is ever emptied, and the nearly empty ones block all later
/// steps.
template <StructuredProblem P, Executor E>
std::vector<Result> solve_bcfw(const P& problem, Examples<P> examples, BcfwOptions options,
                               const std::vector<double>& lambdas, const E& executor,
                               const Observer& observer, const auto& make_steps,
                               bool whole_steps = true) {
  require<OptionError>(!lambdas.empty(), "there is no lambda to train with");
  std::ranges::for_each(lambdas, validate_lambda);
  validate_examples(problem, examples, executor);
  options.lambda = std::ranges::max(lambdas);
  const auto solve = [&](auto block) {
    auto steps = make_steps(block);
    return BcfwRun(problem, examples, options, executor, steps).solve_path(lambdas, observer);
  };
  if constexpr (HasValue<OracleOf<P>, OutputOf<P>> && std::equality_comparable<OutputOf<P>>) {
    if (options.cache_size > 0 && whole_steps) {
      return solve(std::type_identity<OutputBlock<OutputOf<P>>>{});
    }
  }
  return solve(std::type_identity<FeatureBlock>{});
}

}  // namespace hades::detail
