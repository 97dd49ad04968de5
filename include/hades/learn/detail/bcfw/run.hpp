// The loop of BCFW, sharded or not. Each example has a working set of outputs and a distribution
// over them, which together are the dual variables:
//
//   until the best primal is within the target of the dual:           Sweeper::gap_is_closed
//     pick the source with the most to gain for its work              SourceChoice::best
//     if that is the finest level and the end is in sight:            Sweeper::is_due
//       decode all examples at fixed weights, and keep the outputs    Sweeper::sweep
//     else, for some examples:                                        Steps::step
//       let the source add to the working set                         BlockUpdate::propose
//       move the example's mass, by an exact line search              BlockUpdate::commit
//
// The thesis's algorithm is the case of one source, its schedule, and working sets of one output.
// The default also steps in batches, samples by gap, and adds the proximal term of proximal.hpp.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include <hades/learn/detail/bcfw/source_choice.hpp>
#include <hades/learn/detail/bcfw/sweeper.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/stages.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

template <BlockSteps Steps>
class BcfwRun {
 public:
  /// Starts at `options.lambda`. All arguments must outlive it.
  BcfwRun(const TrainingSet& data, const BcfwOptions& options, const Effort& effort, Steps& steps)
      : data_(data),
        options_(options),
        effort_(effort),
        steps_(steps),
        state_(data.dimension(), data.total(), options, data.signs_with(options.signs)),
        sources_(effort, data.total()),
        sweeper_(data, options, effort, steps, state_) {}

  /// Continues from the present or the saved state until a stopping rule holds.
  Result solve(const Observer& observer, const Checkpoint& checkpoint) {
    Monitor monitor(options_.stop, observer, data_.group());
    monitor.progress.weights = [this] { return sweeper_.trial_weights(); };
    monitor.progress.dual = [this] { return state_.dual(); };
    const auto visit = [this](Archive& archive) { visit_state(archive); };
    monitor.resume(checkpoint, visit);

    while (goes_on(monitor)) {
      const Source source = turn_ ? *turn_ : most_promising_source();
      if (!turn_ && source == finest_level && sweeper_.is_due(sources_)) {
        end_sweep(sweeper_.sweep(monitor));
      } else if (const auto tally = steps_.step(source, state_, options_.stop.max_passes)) {
        end_turn(source, *tally);
      } else {
        turn_ = source;
      }
    }
    if (monitor.ended_on_a_limit()) {
      sweeper_.measure_last_candidates();
    }
    return monitor.finish(sweeper_.best().result(state_.dual()));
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
        start_stage(lambdas[index]);
        return solve(observer, stage);
      });
    }
    return results;
  }

  /// For a caller that fills the blocks before the run: `fill` adds their mass to the point.
  void start_from(const std::vector<double>& weights, FunctionRef<void(DualPoint&)> fill) {
    state_.start_from(weights, fill);
    turn_ = effort_.reuses_outputs() ? std::optional(working_set) : std::nullopt;
  }

 private:
  bool goes_on(Monitor& monitor) {
    monitor.progress.passes = steps_.passes();
    monitor.progress.levels = steps_.levels();
    if (sweeper_.gap_is_closed()) {
      monitor.check_gap(sweeper_.best().primal().reported(), state_.dual());
    }
    monitor.advance(steps_.passes(), work_ / pass_price_);
    return monitor.running();
  }

  [[nodiscard]] Source most_promising_source() const {
    const double dual = std::max(0.0, state_.last_dual());
    return sources_.best(dual, options_.stop.gap_target(dual));
  }

  void end_turn(Source source, const VisitTally& tally) {
    turn_.reset();
    work_ += tally.work;
    sources_.record(source, tally);
    if (source == finest_level) {
      sweeper_.count_steps_on_finest_level(tally);
      state_.raise_effort(sources_.estimated_gap());
    }
  }

  /// A sweep makes no step itself.
  void end_sweep(const VisitTally& tally) {
    work_ += tally.work;
    if (effort_.reuses_outputs()) {
      sources_.record(finest_level, tally);
    }
    if (effort_.settles_working_sets()) {
      turn_ = working_set;
    }
    if (effort_.decodes_in_sweeps()) {
      state_.expect_progress();
    }
  }

  /// Keeps the weights, by moving mass to the truths in proportion.
  void start_stage(double lambda) {
    if (lambda < state_.point.lambda) {
      steps_.move_to_truth(lambda / state_.point.lambda);
      state_.lower_lambda(lambda);
    }
    steps_.restart_count();
    sources_ = {effort_, data_.total()};
    sweeper_ = {data_, options_, effort_, steps_, state_};
    turn_.reset();
    work_ = 0;
  }

  void visit_state(Archive& archive) {
    archive(state_, steps_, sweeper_);
    if (archive.version() == 1) {
      work_ = steps_.passes() * pass_price_;
    } else {
      archive(sources_, turn_, work_);
      archive.check(!turn_ || sources_.offers(*turn_), "the source of a turn");
    }
  }

  const TrainingSet& data_;
  const BcfwOptions& options_;
  const Effort& effort_;
  Steps& steps_;
  DualState state_;
  SourceChoice sources_;
  Sweeper<Steps> sweeper_;
  std::optional<Source> turn_;  ///< The source whose turn has begun, or must come next.
  double pass_price_ = data_.total() * effort_.visit_price_of(finest_level);
  double work_ = 0;
};

}  // namespace hades::detail
