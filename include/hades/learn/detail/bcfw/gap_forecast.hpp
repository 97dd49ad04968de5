// When a sweep is worth its cost, in a run that gains little from it but the primal.
#pragma once

#include <algorithm>

#include <hades/core/archive.hpp>

namespace hades::detail {

/// The sum of the block gaps comes free, but is stale and describes the last iterate, so each sweep
/// calibrates it against the gap of the averaged weights. Time is in passes on the finest level.
class GapForecast {
 public:
  [[nodiscard]] bool is_near(double passes, double block_gaps, double target) const {
    return passes >= earliest_ && calibration_ * block_gaps <= target;
  }

  /// A whole sweep comes each time that the passes have doubled, whatever the forecast. It shows a
  /// run that has stalled, and leaves one that is cut short with measured weights.
  [[nodiscard]] bool is_overdue(double passes) const { return passes >= latest_; }

  void calibrate(double passes, double block_gaps, double gap, bool was_whole) {
    constexpr double growth_between_sweeps = 1.05;  // Bounds their share of a long run.
    calibration_ = block_gaps > 0 ? gap / block_gaps : 1;
    earliest_ = std::max(passes + 1, growth_between_sweeps * passes);
    latest_ = was_whole ? std::max(latest_, 2 * passes) : latest_;
  }

  void visit_state(Archive& archive) { archive(calibration_, earliest_, latest_); }

 private:
  double calibration_ = 0.25;  ///< It starts low, since a sweep that comes too early gives up.
  double earliest_ = 1;
  double latest_ = 16;  ///< Most runs are over by then.
};

}  // namespace hades::detail
