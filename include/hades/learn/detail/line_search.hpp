// Concave quadratics over a segment and over the probability simplex.
#pragma once

#include <algorithm>
#include <span>

#include <hades/core/matrix.hpp>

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

/// Raises <alpha, b> - scale / 2 * alpha' gram alpha by moving mass between two corners at a time.
/// `gradient` holds b - scale * gram * alpha on entry and on return. It stops when no corner's
/// gradient exceeds that of a corner with mass by `tolerance`.
inline void maximise_on_simplex(const Matrix<double>& gram, double scale, std::span<double> alpha,
                                std::span<double> gradient, double tolerance, int max_moves) {
  const int count = static_cast<int>(alpha.size());
  for (int move = 0; move < max_moves; ++move) {
    const auto to = static_cast<int>(std::ranges::max_element(gradient) - gradient.begin());
    int from = -1;
    LineSearch best(0, 0, 0);
    for (int corner = 0; corner < count; ++corner) {
      const double slope = gradient[to] - gradient[corner];
      if (alpha[corner] > 0 && slope > tolerance) {
        const double distance = gram(to, to) - 2 * gram(to, corner) + gram(corner, corner);
        const LineSearch search(slope, scale * distance, alpha[corner]);
        if (search.gain > best.gain) {
          best = search;
          from = corner;
        }
      }
    }
    if (from < 0) {
      return;
    }
    alpha[to] += best.step;
    alpha[from] -= best.step;
    for (int corner = 0; corner < count; ++corner) {
      gradient[corner] -= scale * best.step * (gram(to, corner) - gram(from, corner));
    }
  }
}

}  // namespace hades::detail
