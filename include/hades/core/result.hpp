// What a learner returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <hades/core/archive.hpp>

namespace hades {

enum class Termination {
  gap_reached,
  pass_limit,
  time_limit,
  stop_requested,
  /// The oracle found a primal below the dual, so it misses outputs and the gap says nothing.
  weak_oracle,
  /// The gap stopped shrinking above its target: the decoder or the schedule finds no new outputs.
  stalled,
  /// No step lowers the objective: rounding or approximate inference hides what is left to gain.
  line_search_failed,
  /// The objective or its gradient is NaN or infinite.
  not_finite,
};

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

  double passes = 0;   ///< Visits to examples, over their number.
  double seconds = 0;  ///< Optimisation and its stopping checks, without the observer.

  /// Finest level first, since examples may differ in their number of levels.
  std::vector<LevelUse> levels{};

  [[nodiscard]] std::optional<double> gap() const {
    return dual ? std::optional(primal - *dual) : std::nullopt;
  }

  void visit_state(Archive& archive) {
    archive(weights, termination, primal, dual, certified, approximate, passes, seconds, levels);
    archive.check(!name_of(termination).empty(), "the reason for a run's end");
  }
};

}  // namespace hades
