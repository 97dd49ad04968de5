// Time limits.
#pragma once

#include <algorithm>
#include <limits>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/error.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades::detail {

inline void validate_time_limit(double seconds) {
  require<OptionError>(seconds >= 0, "the time limit is ", seconds, ", expected at least 0");
}

/// The end of a time limit that starts on construction.
class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds) {}

  /// Zero once it has passed.
  [[nodiscard]] double seconds_left() const {
    return seconds_ < no_time_limit ? std::max(seconds_ - stopwatch_.seconds(), 0.0) : seconds_;
  }
  [[nodiscard]] bool passed() const { return seconds_left() == 0; }

 private:
  double seconds_;
  Stopwatch stopwatch_;
};

}  // namespace hades::detail
