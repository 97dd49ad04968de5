// What a learner returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <hades/core/archive.hpp>

namespace hades {

/// Why a run ended. Checkpoints hold these numbers.
enum class Termination : std::int32_t {
  gap_reached = 0,
  pass_limit = 1,
  time_limit = 2,
  stop_requested = 3,
  /// The oracle found a primal below the dual, so it misses outputs and the gap says nothing.
  weak_oracle = 4,
  /// The gap stopped shrinking above its target: the decoder or the schedule finds no new outputs.
  stalled = 5,
  /// No step lowers the objective: rounding or approximate inference hides what is left to gain.
  line_search_failed = 6,
  /// The objective or its gradient is NaN or infinite.
  not_finite = 7,
};

namespace detail {

/// Whether the clock or a request ended the run, so that the same options could take it further.
[[nodiscard]] constexpr bool is_cut_short(Termination termination) {
  return termination == Termination::stop_requested || termination == Termination::time_limit;
}

}  // namespace detail

[[nodiscard]] constexpr std::string_view name_of(Termination termination) {
  switch (termination) {
    case Termination::gap_reached:
      return "gap_reached";
    case Termination::pass_limit:
      return "pass_limit";
    case Termination::time_limit:
      return "time_limit";
    case Termination::stop_requested:
      return "stop_requested";
    case Termination::weak_oracle:
      return "weak_oracle";
    case Termination::stalled:
      return "stalled";
    case Termination::line_search_failed:
      return "line_search_failed";
    case Termination::not_finite:
      return "not_finite";
  }
  return {};
}

/// How much one level of the hierarchy was decoded.
struct LevelUse {
  std::int64_t calls = 0;
  double work = 0;     ///< In the oracle's own unit of cost.
  double seconds = 0;  ///< Measured only on request.

  LevelUse& operator+=(const LevelUse& other) {
    calls += other.calls;
    work += other.work;
    seconds += other.seconds;
    return *this;
  }

  void visit_state(Archive& archive) { archive(calls, work, seconds); }
};

struct Result {
  std::vector<double> weights{};
  Termination termination = Termination::pass_limit;

  /// The objective at `weights`: a proven upper bound if `certified`, otherwise what the decoder
  /// found, which may be too low.
  double primal = 0;
  /// A lower bound on the optimum, valid with any oracle. Not every learner has one.
  std::optional<double> dual{};
  /// Whether primal - dual provably bounds the distance to the optimum.
  bool certified = false;
  /// Whether `primal` is a likelihood whose log Z is only estimated.
  bool approximate = false;

  double passes = 0;   ///< Visits that decoded for a step, over the number of examples.
  double seconds = 0;  ///< Optimisation and its stopping checks, without the observer.

  /// Finest level first, since examples may differ in their number of levels.
  std::vector<LevelUse> levels{};

  /// All counted work, in units of a pass on the finest level.
  double work = 0;

  [[nodiscard]] std::optional<double> gap() const {
    return dual ? std::optional(primal - *dual) : std::nullopt;
  }

  void visit_state(Archive& archive) {
    archive(weights, termination, primal, dual, certified, approximate, passes, seconds, levels);
    if (archive.version() == 1) {
      work = passes;
    } else {
      archive(work);
    }
    archive.check(!name_of(termination).empty(), "the reason for a run's end");
  }
};

}  // namespace hades
