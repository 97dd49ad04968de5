// A concave quadratic over a segment.
#pragma once

namespace hades::detail {

/// The maximum of slope * t - curvature / 2 * t^2 over t in [0, limit].
struct LineSearch {
  double step = 0;
  double gain = 0;

  /// Without curvature only the loss term moves, so the step is all or nothing.
  LineSearch(double slope, double curvature, double limit) {
    if (slope > 0) {
      step = slope < curvature * limit ? slope / curvature : limit;
      gain = step * (slope - curvature * step / 2);
    }
  }
};

/// mass + step * change, and exactly 0 where the step was cut to empty that mass.
[[nodiscard]] inline double after_step(double mass, double change, double step) {
  return change < 0 && step >= mass / -change ? 0 : mass + step * change;
}

}  // namespace hades::detail
