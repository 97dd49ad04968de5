// The sweeps of a run. A sweep decodes every example on the finest level at the same weights, which
// gives their primal and, with an exact oracle, a certificate.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/best_weights.hpp>
#include <hades/learn/detail/bcfw/block_steps.hpp>
#include <hades/learn/detail/bcfw/effort.hpp>
#include <hades/learn/detail/bcfw/gap_forecast.hpp>
#include <hades/learn/detail/bcfw/source_choice.hpp>

namespace hades::detail {

template <BlockSteps Steps>
class Sweeper {
 public:
  /// All arguments must outlive it.
  Sweeper(const TrainingSet& data, const BcfwOptions& options, const Effort& effort, Steps& steps,
          DualState& state)
      : data_(&data),
        options_(&options),
        effort_(&effort),
        steps_(&steps),
        state_(&state),
        best_(effort.decodes_in_sweeps()) {}

  [[nodiscard]] const BestWeights& best() const { return best_; }

  /// What the next sweep would measure.
  [[nodiscard]] std::vector<double> trial_weights() const {
    return best_.trial(state_->point.iterate.average());
  }

  /// A bound on the primal holds for good, so the dual may catch up with it. An estimate counts
  /// only until the oracle is asked again.
  [[nodiscard]] bool gap_is_closed() const {
    return best_.exists() && (best_.primal().certified() || is_fresh_) &&
           is_within_target(best_.primal().reported());
  }

  void count_steps_on_finest_level(const VisitTally& turn) {
    passes_ += turn.visits / data_->total();
    is_fresh_ = false;
  }

  /// Whether the finest level's next turn should be a sweep.
  [[nodiscard]] bool is_due(const SourceChoice& sources) const {
    const Stopping& stop = options_->stop;
    if (effort_->decodes_in_sweeps()) {
      return std::floor(steps_->passes()) + 1 <= stop.max_passes;
    }
    if (!stop.wants_gap()) {
      return false;
    }
    const double target = stop.gap_target(state_->last_dual());
    if (forecast_.is_overdue(passes_)) {
      return true;
    }
    // Sweeps count as no passes here, so they must not take the place of all steps.
    const bool may_repeat = !bound_is_loose_ && passes_ <= 2 * (steps_->passes() + 1);
    if (effort_->settles_working_sets() && may_repeat) {
      return sources.open_gap() <= settled * target && sources.estimated_gap() <= reach * target;
    }
    return forecast_.is_near(passes_, steps_->finest_gaps(), target);
  }

  /// Measures the trial weights, but gives up once the examples so far show too large a gap.
  VisitTally sweep(Monitor& monitor) {
    state_->refresh_dual();
    const double hopeless =
        (effort_->settles_working_sets() ? slack : 1) * options_->stop.gap_target(state_->dual());
    const auto projected_gap = [&](const VisitTally& part) {
      return part.gap() * data_->total() / part.visits;
    };
    const bool may_give_up = !forecast_.is_overdue(passes_);
    std::vector<double> weights = trial_weights();
    const Swept swept = measure(weights, effort_->sweeps_feed(), [&](const Swept& part) {
      return may_give_up && projected_gap(part.tally) > hopeless;
    });

    is_fresh_ = swept.is_whole;
    passes_ += effort_->sweeps_feed() ? swept.tally.visits / data_->total() : 0;
    const double gap =
        is_fresh_ ? swept.primal.reported() - state_->dual() : projected_gap(swept.tally);
    const double block_gaps =
        effort_->decodes_in_sweeps() ? swept.tally.gap() : steps_->finest_gaps();
    forecast_.calibrate(passes_, block_gaps, gap, is_fresh_);
    if (is_fresh_) {
      // While the steps see most of the gap, they are merely slow.
      judge(std::move(weights), swept.primal, block_gaps < gap / 2, monitor);
    }
    return swept.tally;
  }

  /// A limit may end a run anywhere, even above the weights that it started from. If zero is better
  /// still, shorter weights are tried, which predict the same as the run's own. The thesis's
  /// algorithm returns its last weights, whatever they are.
  void measure_last_candidates() {
    constexpr int shortenings = 3;
    constexpr double shortening = 0.25;
    const auto wins = [&](std::vector<double> weights) {
      const auto is_beaten = [&](const Swept& part) {
        return part.primal.reported() >= best_.primal().reported();
      };
      const Swept swept = measure(weights, false, is_beaten);
      return swept.is_whole && best_.offer(std::move(weights), swept.primal, true);
    };
    state_->refresh_dual();
    std::vector<double> weights = trial_weights();
    if (effort_->is_textbook()) {
      best_ = BestWeights(false);
      wins(std::move(weights));
      return;
    }
    best_.check_against(state_->dual());
    wins(weights);
    if (!options_->start.empty()) {
      wins(state_->point.iterate.projected(options_->start));
    }
    bool zero_is_best = wins(std::vector<double>(weights.size()));
    for (int attempt = 0; zero_is_best && attempt < shortenings; ++attempt) {
      scale(weights, shortening);
      zero_is_best = !wins(weights);
    }
  }

  void visit_state(Archive& archive) {
    archive(forecast_);
    if (archive.version() == 1) {
      passes_ = steps_->passes();
    } else {
      archive(passes_, is_fresh_, bound_is_loose_);
      best_.visit_state(archive, data_->dimension());
    }
  }

 private:
  // In targets, for a run that settles its working sets. A sweep starts when the gap within them is
  // `settled`, since it makes no step, and the whole gap is within `reach`. It goes on while its
  // own is within `slack`, since its outputs will raise the dual. Half or twice of each does about
  // as well.
  static constexpr double settled = 0.5;
  static constexpr double reach = 3;
  static constexpr double slack = 1.5;

  struct Swept {
    VisitTally tally;
    Primal primal;  ///< Of the examples so far, and so at most that of all.
    bool is_whole = false;
  };

  [[nodiscard]] bool is_within_target(double primal) const {
    const Stopping& stop = options_->stop;
    return stop.wants_gap() && primal - state_->last_dual() <= stop.gap_target(primal);
  }

  /// Keeps the weights of a whole sweep if they are the best, and ends the run if there is cause.
  void judge(std::vector<double> weights, Primal primal, bool may_stall, Monitor& monitor) {
    const double dual = state_->dual();
    best_.check_against(dual);
    best_.offer(std::move(weights), primal, is_within_target(primal.reported()));
    const Primal best = best_.primal();
    bound_is_loose_ = best.reported() - best.found > options_->stop.gap_target(best.found);
    monitor.check_gap(best.reported(), dual, may_stall);
    if (bound_is_loose_ && is_within_target(best.found)) {
      monitor.end(Termination::stalled);  // What is left of the gap is the oracle's.
    }
  }

  /// Sweeps at `weights`, unless `gives_up` says so after some part of the examples.
  Swept measure(const std::vector<double>& weights, bool feeds,
                FunctionRef<bool(const Swept&)> gives_up) {
    const double regulariser = state_->point.lambda / 2 * squared_norm(weights);
    const FixedArray<Primal> terms(data_->size());
    Swept swept;
    for (int part = 0; swept.tally.visits < data_->total(); ++part) {
      if (swept.tally.visits > 0 && gives_up(swept)) {
        return swept;
      }
      swept.tally += steps_->sweep(part, weights, feeds, terms);
      swept.primal = add_up(terms, regulariser, data_->group());
    }
    swept.is_whole = true;
    return swept;
  }

  const TrainingSet* data_;
  const BcfwOptions* options_;
  const Effort* effort_;
  Steps* steps_;
  DualState* state_;
  BestWeights best_;
  GapForecast forecast_;
  double passes_ = 0;      ///< On the finest level.
  bool is_fresh_ = false;  ///< Whether the last turn on the finest level was a whole sweep.
  bool bound_is_loose_ =
      false;  ///< Whether the oracle's own excess kept the last one from closing.
};

}  // namespace hades::detail
