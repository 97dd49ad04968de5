// When a run ends: its limits, its clock and its observer. Every learner shares them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stop_token>
#include <utility>

#include <hades/core/error.hpp>
#include <hades/core/observer.hpp>
#include <hades/core/result.hpp>
#include <hades/core/stopwatch.hpp>

namespace hades {

/// A run ends at the first of these. A gap of 0 or a time limit of 0 never ends it.
struct Stopping {
  double gap = 0.01;        ///< (primal - dual) / primal
  double absolute_gap = 0;  ///< primal - dual
  double max_passes = 1000;
  double time_limit = 0;  ///< Seconds. A run that ends by time or request is not reproducible.
  std::stop_token token{};

  [[nodiscard]] bool wants_gap() const { return gap > 0 || absolute_gap > 0; }

  /// The largest primal - dual that ends the run.
  [[nodiscard]] double gap_target(double primal) const {
    return std::max(gap * primal, absolute_gap);
  }

  void validate() const {
    require<OptionError>(gap >= 0, "the gap must be at least 0, not ", gap);
    require<OptionError>(absolute_gap >= 0, "the absolute gap must be at least 0, not ",
                         absolute_gap);
    require<OptionError>(max_passes >= 0, "the pass limit must be at least 0, not ", max_passes);
    require<OptionError>(time_limit >= 0, "the time limit must be at least 0, not ", time_limit);
  }
};

/// Whether `primal` is below `dual` by more than single-precision decoding can explain.
[[nodiscard]] inline bool contradicts(double primal, double dual) {
  return primal < dual - 1e-6 * std::abs(dual);
}

class Monitor {
 public:
  Monitor(Stopping stopping, Observer observer)
      : stopping_(std::move(stopping)), observer_(std::move(observer)) {
    stopping_.validate();
  }

  /// The learner sets the functions of this once, and its other fields as they change.
  Progress progress;

  [[nodiscard]] const Stopping& stopping() const { return stopping_; }
  [[nodiscard]] bool running() const { return !termination_; }
  [[nodiscard]] double seconds() const { return clock_.seconds() - observer_seconds_; }

  /// Ends the run, unless it has ended already.
  void end(Termination reason) { termination_ = termination_.value_or(reason); }

  /// Calls the observer and tests every limit but the gap.
  void advance(double passes) {
    progress.passes = passes;
    if (observer_ || stopping_.time_limit > 0) {
      progress.seconds = seconds();
    }
    if (observer_) {
      const Control control = observer_(progress);
      observer_seconds_ = clock_.seconds() - progress.seconds;
      if (control == Control::stop) {
        end(Termination::stop_requested);
      }
    }
    if (stopping_.token.stop_requested()) {
      end(Termination::stop_requested);
    } else if (passes >= stopping_.max_passes) {
      end(Termination::pass_limit);
    } else if (stopping_.time_limit > 0 && progress.seconds >= stopping_.time_limit) {
      end(Termination::time_limit);
    }
  }

  /// Ends the run if the gap is small enough, or negative, which is no convergence, or has
  /// hardly moved while the passes grew fourfold.
  void check_gap(double primal, double dual) {
    progress.primal = primal;
    if (stopping_.wants_gap() && primal - dual <= stopping_.gap_target(primal)) {
      end(contradicts(primal, dual) ? Termination::weak_oracle : Termination::gap_reached);
    } else if (progress.passes >= 4 * landmark_.passes) {
      const bool dual_rose = dual - landmark_.dual > 0.01 * std::min(primal - dual, dual);
      if (!dual_rose && primal - dual > 0.9 * landmark_.gap) {
        end(Termination::stalled);
      }
      landmark_ = {progress.passes, dual, primal - dual};
    }
  }

  /// Fills in how the run went. Call it once the run has ended.
  [[nodiscard]] Result finish(Result result) const {
    result.termination = termination_.value();
    result.certified = result.certified && result.dual && !contradicts(result.primal, *result.dual);
    result.passes = progress.passes;
    result.seconds = seconds();
    result.levels.assign(progress.levels.begin(), progress.levels.end());
    return result;
  }

 private:
  struct Landmark {
    double passes = 8;
    double dual = 0;
    double gap = std::numeric_limits<double>::infinity();
  };

  Stopping stopping_;
  Observer observer_;
  Stopwatch clock_;
  Landmark landmark_;
  double observer_seconds_ = 0;
  std::optional<Termination> termination_;
};

}  // namespace hades
