// CPU time until a learner's weights reach a primal. The weights are kept during the run and
// measured after it, and only those that a search for the crossing needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <hades/learn/trace.hpp>

namespace hades::bench {

inline double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// An observer, whose clock starts when it is made. Pass it by `std::ref`.
class CpuRace {
 public:
  /// It stops the run once the dual has reached `last_dual`.
  CpuRace(Measure primal, double last_dual) : primal_(std::move(primal)), last_dual_(last_dual) {}

  Control operator()(const Progress& progress) {
    const double now = cpu_seconds();
    if (progress.passes == 0 || (!rows_.empty() && now - start_ < spacing * rows_.back().seconds)) {
      return Control::proceed;
    }
    rows_.push_back({now - start_, progress.weights(), {}});
    const bool done = progress.dual() >= last_dual_;
    start_ += cpu_seconds() - now;
    return done ? Control::stop : Control::proceed;
  }

  /// Interpolated between two rows; infinite if the last is above `target`. It takes the primal to
  /// fall from row to row.
  double seconds_to(double target) {
    const auto is_above = [&](Row& row) { return primal_of(row) > target; };
    const auto reached = std::partition_point(rows_.begin(), rows_.end(), is_above);
    if (reached == rows_.end()) {
      return std::numeric_limits<double>::infinity();
    }
    if (reached == rows_.begin()) {
      return reached->seconds;
    }
    Row& before = *(reached - 1);
    const double share = (primal_of(before) - target) / (primal_of(before) - primal_of(*reached));
    return std::lerp(before.seconds, reached->seconds, share);
  }

 private:
  static constexpr double spacing = 1.19;  ///< Four rows per doubling of the time.

  struct Row {
    double seconds = 0;
    std::vector<double> weights;
    std::optional<double> primal;
  };

  double primal_of(Row& row) {
    if (!row.primal) {
      row.primal = primal_(row.weights);
    }
    return *row.primal;
  }

  Measure primal_;
  double last_dual_;
  double start_ = cpu_seconds();
  std::vector<Row> rows_;
};

}  // namespace hades::bench
