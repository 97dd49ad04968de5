// The loop of BCFW: rounds of batches, and the sweeps that measure the gap between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/exec/placement.hpp>
#include <hades/learn/block_update.hpp>
#include <hades/learn/primal.hpp>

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

 private:
  double calibration_ = 0.25;
  double earliest_ = 1;
  double latest_ = 16;
};

template <StructuredProblem P, Schedule S, Executor E, class Block>
class BcfwRun {
 public:
  BcfwRun(const P& problem, Examples<P> examples, const BcfwOptions& options, const S& schedule,
          const E& executor)
      : problem_(problem),
        examples_(examples),
        options_(options),
        executor_(executor),
        update_(problem, examples, options, schedule, executor.workers()),
        sampler_(static_cast<int>(examples.size()), options.sampling, options.sample_fraction,
                 options.seed),
        proposals_(options.batch_size) {}

  BlockUpdate<P, S, Block>& update() { return update_; }

  /// Continues from the present state until a stopping rule holds.
  Result solve(const Observer& observer) {
    Monitor monitor(options_.stop, observer);
    monitor.progress.weights = [this] { return update_.iterate().average(); };
    monitor.progress.dual = [this] { return update_.dual(); };
    GapForecast forecast;
    sampler_.restart_count();
    monitor.advance(0);
    while (monitor.running()) {
      run_round(monitor);
      const double estimate = update_.estimated_gap();
      if (monitor.running() && sweep_is_due(forecast, monitor)) {
        Result result = measure();
        monitor.check_gap(result.primal, *result.dual);
        if (!monitor.running()) {
          return monitor.finish(std::move(result));
        }
        forecast.calibrate(sampler_.passes(), estimate, *result.gap());
      }
    }
    return monitor.finish(measure());
  }

 private:
  [[nodiscard]] bool sweep_is_due(const GapForecast& forecast, const Monitor& monitor) const {
    const Stopping& stop = monitor.stopping();
    return stop.wants_gap() && forecast.sweep_is_due(sampler_.passes(), update_.estimated_gap(),
                                                     stop.gap_target(update_.dual()));
  }

  void run_round(Monitor& monitor) {
    if (sampler_.round_is_over()) {
      sampler_.start_round(update_.gaps());
    }
    while (monitor.running() && !sampler_.round_is_over()) {
      const double whole_passes = std::floor(sampler_.passes());
      run_batch(sampler_.next_batch(options_.batch_size, options_.stop.max_passes));
      update_.end_batch();
      if (sampler_.passes() >= whole_passes + 1) {
        update_.end_pass();
      }
      monitor.progress.levels = update_.levels();
      monitor.advance(sampler_.passes());
    }
  }

  void run_batch(std::span<const int> batch) {
    const int count = static_cast<int>(batch.size());
    for (int slot = 0; slot < count; ++slot) {
      proposals_[slot].visit = {.example = batch[slot], .draw = sampler_.draw()};
    }
    update_.prefetch_examples(batch);
    const auto propose = [&](int slot, int worker) {
      prefetch(examples_[batch[std::min(slot + 1, count - 1)]].input);
      for_example(batch[slot], [&] { update_.propose(proposals_[slot], worker); });
    };
    placement_.run_batch(executor_, count, propose,
                         [&](int slot) { update_.commit(proposals_[slot]); });
  }

  /// Pairs the primal of the averaged weights with the dual of the last iterate, the best of each.
  [[nodiscard]] Result measure() {
    update_.refresh_dual();
    return measured_result(problem_, examples_, update_.iterate().average(), update_.dual(),
                           update_.lambda(), executor_);
  }

  const P& problem_;
  Examples<P> examples_;
  const BcfwOptions& options_;
  const E& executor_;
  BlockUpdate<P, S, Block> update_;
  Sampler sampler_;
  Placement placement_;
  std::vector<Proposal> proposals_;
};

}  // namespace hades::detail
