// The loop of BCFW, sharded or not: steps, and the sweeps that measure the gap between them.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/stages.hpp>
#include <hades/learn/detail/training_set.hpp>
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

/// Settles what `options` leave open, and ties their checkpoint to this run along `lambdas`.
/// `describe_solver` adds what is particular to the solver.
template <Schedule S>
void prepare_run(const TrainingSet& data, BcfwOptions& options, std::span<const double> lambdas,
                 const S& schedule, FunctionRef<void(RunDescription&)> describe_solver) {
  require<OptionError>(!lambdas.empty(), "there is no lambda to train with");
  options.lambda = 0;
  for (const double lambda : lambdas) {
    validate_lambda(lambda);
    options.lambda = std::max(options.lambda, lambda);
  }
  options.checkpoint = options.checkpoint.for_run(data.group(), [&](RunDescription& run) {
    describe_solver(run);
    run.text("schedule", schedule_name(schedule));
    // This tells unnamed schedules apart, and a parsed one from its type.
    run.size_of("schedule state of size", [](Archive& archive) {
      typename SharingForm<S>::Shared shared{};
      typename S::State state{};
      archive(shared, state);
    });
    data.describe(run);
    options.describe(run, lambdas);
    options.validate();
    settle_batch_size(run, options.batch_size, data.total());
  });
  options.batch_size = batch_size_for(options.batch_size, data.total());
}

/// The owner of the blocks: LocalSteps or ShardedSteps.
template <class T>
concept BlockSteps = requires(T& steps, DualState& state, double max_passes) {
  steps.step(state, max_passes);
  { steps.passes() } -> std::same_as<double>;
  { steps.may_sweep() } -> std::same_as<bool>;
  { steps.estimated_gap() } -> std::same_as<double>;
};

template <BlockSteps Steps>
class BcfwRun {
 public:
  /// Starts at `options.lambda`. All arguments must outlive it.
  BcfwRun(const TrainingSet& data, const BcfwOptions& options, Steps& steps)
      : data_(data),
        options_(options),
        steps_(steps),
        state_(data.dimension(), options, data.signs_with(options.signs)) {}

  /// Continues from the present or the saved state until a stopping rule holds. A sweep that ends
  /// the run changes nothing, so a run that resumes from there ends in the same way.
  Result solve(const Observer& observer, const Checkpoint& checkpoint) {
    Monitor monitor(options_.stop, observer, data_.group());
    monitor.progress.weights = [this] { return state_.point.iterate.average(); };
    monitor.progress.dual = [this] { return state_.dual(); };
    GapForecast forecast;
    steps_.restart_count();
    const auto visit_state = [&](Archive& archive) { archive(state_, steps_, forecast); };
    monitor.resume(checkpoint, visit_state);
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

  /// One result for each of `lambdas`, in their order. None may exceed `options.lambda`.
  std::vector<Result> solve_path(const std::vector<double>& lambdas, const Observer& observer) {
    std::vector<std::size_t> order(lambdas.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t index) { return lambdas[index]; });

    Stages<> stages("lambda path", options_.checkpoint, data_.group(), data_.dimension());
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
    return data_.measure(state_.point.iterate.average(), state_.dual(), state_.point.lambda);
  }

  const TrainingSet& data_;
  const BcfwOptions& options_;
  Steps& steps_;
  DualState state_;
};

}  // namespace hades::detail
