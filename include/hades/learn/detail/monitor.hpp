// When a run ends and when it saves: its limits, clock, observer and checkpoint. Every learner
// shares them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <hades/core/checkpoint.hpp>
#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/error.hpp>
#include <hades/core/observer.hpp>
#include <hades/core/result.hpp>
#include <hades/learn/options.hpp>

namespace hades::detail {

/// Whether `primal` is below `dual` by more than single-precision decoding can explain.
[[nodiscard]] inline bool contradicts(double primal, double dual) {
  return primal < dual - 1e-6 * std::abs(dual);
}

/// In a group, `resume`, `advance` and `finish` are collective. All ranks go by the clock of the
/// first and stop when any does.
class Monitor {
 public:
  Monitor(Stopping stopping, Observer observer, Group group = {})
      : stopping_(std::move(stopping)), observer_(std::move(observer)), group_(std::move(group)) {
    stopping_.validate();
  }

  /// The learner sets the functions of this once, and its other fields as they change.
  Progress progress;

  [[nodiscard]] const Stopping& stopping() const { return stopping_; }
  [[nodiscard]] bool running() const { return !termination_; }
  [[nodiscard]] bool ended_on_a_limit() const {
    return termination_ == Termination::pass_limit || is_cut_short(termination_.value());
  }
  [[nodiscard]] double seconds() const { return clock_.seconds() - uncounted_seconds_; }

  /// Loads the learner's `state` if the checkpoint has one. From then on `advance` may save it, so
  /// the learner must be able to go on from what it holds at each such call. Throws if some type in
  /// the state cannot be saved. What `state` refers to must last until `finish`.
  void resume(Checkpoint checkpoint, StateRef state) {
    checkpoint_ = std::move(checkpoint);
    state_ = state;
    if (checkpoint_.load(group_, [this](Archive& archive) { visit_state(archive); })) {
      started_at_ = saved_at_ = progress.seconds;
    }
    uncounted_seconds_ = clock_.seconds() - progress.seconds;
  }

  /// Ends the run, unless it has ended already.
  void end(Termination reason) { termination_ = termination_.value_or(reason); }

  /// Calls the observer, tests every limit but the gap, and saves if it is time or the run is over.
  /// Neither the observer's time nor that of saving counts.
  void advance(double passes) { advance(passes, passes); }
  void advance(double passes, double work) {
    progress.passes = passes;
    progress.work = work;
    const bool is_timed = observer_ || checkpoint_ || stopping_.time_limit > 0 || group_.size() > 1;
    if (is_timed) {
      progress.seconds = group_.total(group_.leads() ? seconds() : 0);
    }
    if (any_rank(observer_(progress) == Control::stop || stopping_.token.stop_requested())) {
      end(Termination::stop_requested);
    } else if (passes >= stopping_.max_passes) {
      end(Termination::pass_limit);
    } else if (stopping_.time_limit > 0 && progress.seconds - started_at_ >= stopping_.time_limit) {
      end(Termination::time_limit);
    }
    if (!running() || progress.seconds - saved_at_ >= checkpoint_.interval()) {
      save();
    }
    if (is_timed) {
      uncounted_seconds_ = clock_.seconds() - progress.seconds;
    }
  }

  /// Ends the run if the gap is small enough, or negative, which is no convergence. If it
  /// `may_stall`, it also ends when neither bound has moved by much while the passes grew fourfold.
  void check_gap(double primal, double dual, bool may_stall = true) {
    constexpr double growth = 4;
    constexpr double least_rise = 0.01;  // Of the dual, as a part of the gap.
    constexpr double least_shrinkage = 0.9;
    progress.primal = primal;
    const double gap = primal - dual;
    if (stopping_.wants_gap() && gap <= stopping_.gap_target(primal)) {
      end(contradicts(primal, dual) ? Termination::weak_oracle : Termination::gap_reached);
    } else if (stopping_.wants_gap() && progress.passes >= growth * landmark_.passes) {
      const bool dual_rose = dual - landmark_.dual > least_rise * std::min(gap, dual);
      if (may_stall && !dual_rose && gap > least_shrinkage * landmark_.gap) {
        end(Termination::stalled);
      } else {
        landmark_ = {progress.passes, dual, gap};
      }
    }
  }

  /// Fills in how the run went. Call it once the run has ended.
  [[nodiscard]] Result finish(Result result) {
    result.termination = termination_.value();
    result.certified = result.certified && result.dual && !contradicts(result.primal, *result.dual);
    result.passes = progress.passes;
    result.work = progress.work;
    result.seconds = progress.seconds = seconds();
    result.levels.assign(progress.levels.begin(), progress.levels.end());
    save();
    return result;
  }

 private:
  struct Landmark {
    double passes = 8;  ///< Early passes say little, so the first landmark comes at 32.
    double dual = 0;
    double gap = std::numeric_limits<double>::infinity();

    void visit_state(Archive& archive) { archive(passes, dual, gap); }
  };

  [[nodiscard]] bool any_rank(bool own) const { return group_.total(own ? 1 : 0) > 0; }

  /// The first save after the run has ended is the last, since the learner may then wind up.
  void save() {
    if (checkpoint_) {
      checkpoint_.save(group_, [this](Archive& archive) { visit_state(archive); });
      saved_at_ = progress.seconds;
      if (!running()) {
        checkpoint_ = {};
      }
    }
  }

  void visit_state(Archive& archive) {
    archive(progress.seconds, progress.primal, landmark_);
    (*state_)(archive);
  }

  Stopping stopping_;
  Observer observer_;
  Group group_;
  Checkpoint checkpoint_;
  std::optional<StateRef> state_;
  Stopwatch clock_;
  Landmark landmark_;
  double uncounted_seconds_ = 0;
  double started_at_ = 0;
  double saved_at_ = 0;
  std::optional<Termination> termination_;
};

}  // namespace hades::detail
