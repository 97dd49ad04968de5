// The schedule that keeps to the level with the best dual gain per unit of counted work.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <hades/core/archive.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades {

/// All examples decode at one depth below their finest level. Now and then a visit is a probe: it
/// also decodes the next finer level, for the same example at the same weights, and steps towards
/// the better output, so little of its work is lost. Once the finer level has gained more per unit
/// of work over the recent probes, the run moves up to it for good. Wall time is no input.
struct Adaptive {
  double probe_rate = 0.15;
  int probes_per_decision = 3;
  /// How much better a coarse level must be to be kept: its steps raise the dual but leave the
  /// outputs that it cannot see as violated as before.
  double coarse_margin = 1;

  struct State {};

  struct Shared {
    int depth = 1 << 20;  ///< Levels below the finest.
    int deepest_seen = 0;
    int probes = 0;
    Attempt coarse{};  ///< Gain and cost summed over the recent probes.
    Attempt fine{};

    void visit_state(Archive& archive) {
      archive.counter(depth);
      archive.counter(deepest_seen);
      archive.counter(probes);
      archive(coarse.gain, coarse.cost, fine.gain, fine.cost);
    }
  };

  [[nodiscard]] std::string name() const {
    return *this == Adaptive{}
               ? "adaptive"
               : concatenate("adaptive=", probe_rate, ',', probes_per_decision, ',', coarse_margin);
  }

  /// Without probes the run would never leave the coarsest level.
  void validate() const {
    require<OptionError>(probe_rate > 0 && probe_rate <= 1,
                         "the probe rate must be in (0, 1], not ", probe_rate);
    require<OptionError>(probes_per_decision >= 1,
                         "the probes per decision must be at least 1, not ", probes_per_decision);
    require<OptionError>(coarse_margin > 0 && std::isfinite(coarse_margin),
                         "the coarse margin must be positive, not ", coarse_margin);
  }

  bool operator==(const Adaptive&) const = default;

  static int first_level(const Shared& shared, const State& /*state*/, const Visit& visit) {
    return std::max(0, visit.finest - shared.depth);
  }

  [[nodiscard]] bool accepts(const Shared& shared, const State& state, const Visit& visit,
                             const Attempt& attempt) const {
    const bool is_probe = visit.draw < probe_rate;
    return !is_probe || attempt.level > first_level(shared, state, visit);
  }

  void record(Shared& shared, State& /*state*/, const Visit& visit, Attempts attempts) const {
    shared.deepest_seen = std::max(shared.deepest_seen, visit.finest);
    const int depth = std::min(shared.depth, shared.deepest_seen);
    if (attempts.size() < 2 || visit.finest - attempts[0].level > depth) {
      return;
    }
    accumulate(shared.coarse, attempts[0]);
    accumulate(shared.fine, attempts[1]);
    const bool finer_wins = coarse_margin * shared.fine.gain * shared.coarse.cost >=
                            shared.coarse.gain * shared.fine.cost;
    if (++shared.probes >= probes_per_decision && finer_wins) {
      shared = {.depth = depth - 1, .deepest_seen = shared.deepest_seen};
    }
  }

 private:
  static void accumulate(Attempt& sum, const Attempt& attempt) {
    constexpr double retained = 0.85;
    sum.gain = retained * sum.gain + attempt.gain;
    sum.cost = retained * sum.cost + attempt.cost;
  }
};

}  // namespace hades
