// The choices that the learners share: when to stop, and how to sample and average.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <version>
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

#include <hades/core/error.hpp>

namespace hades {

namespace detail {

#ifdef __cpp_lib_jthread
using StopToken = std::stop_token;
#else
/// Stands in where the standard library has no stop tokens. An observer can still end a run.
struct StopToken {
  [[nodiscard]] static constexpr bool stop_requested() { return false; }
};
#endif

}  // namespace detail

/// A run ends at the first of these. A gap of 0 or a time limit of 0 never ends it.
struct Stopping {
  double gap = 0.01;        ///< (primal - dual) / primal
  double absolute_gap = 0;  ///< primal - dual
  double max_passes = 1000;
  /// Seconds, counted anew when a run resumes. Where time or a request ends a run is not
  /// reproducible.
  double time_limit = 0;
  detail::StopToken token{};  ///< A `std::stop_token`, where the standard library has that.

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

/// The order in which examples are visited.
enum class Sampling {
  uniform,   ///< Independent draws.
  permuted,  ///< Draws without replacement within a round.
  fixed,     ///< The order given, round and round.
  by_gap,    ///< More often where the last visit saw a large block gap.
};

[[nodiscard]] constexpr std::array<std::string_view, 4> names_of(Sampling /*any*/) {
  return {"uniform", "permuted", "fixed", "by_gap"};
}

/// The weight that the average gives to step k. Checkpoints hold these numbers.
enum class Averaging : std::int32_t {
  none = 0,      ///< The last step has it all.
  uniform = 1,   ///< 1
  weighted = 2,  ///< k, which is the update with 2 / (k + 2).
  recent = 3,    ///< k^4, which forgets fast enough to keep up with linear convergence.
};

[[nodiscard]] constexpr std::array<std::string_view, 4> names_of(Averaging /*any*/) {
  return {"none", "uniform", "weighted", "recent"};
}

}  // namespace hades
