// The last few steps of L-BFGS, and the estimate of the inverse Hessian that they give.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/learn/ranges.hpp>

namespace hades::detail {

/// A step s and the change y of the gradient along it. They only steer the search, so single
/// precision is enough.
struct CurvaturePair {
  AlignedVector<float> step;
  AlignedVector<float> change;
  double product = 0;  ///< <s, y>
};

/// Turns `q` into H q by the two-loop recursion. `pairs` come oldest first; H starts from the
/// diagonal `scales`, times the factor that fits the newest pair.
inline void apply_inverse_hessian(const std::vector<CurvaturePair>& pairs,
                                  const AlignedVector<double>& scales, const IndexRanges& ranges,
                                  AlignedVector<double>& q) {
  const auto dot = [&](const AlignedVector<float>& other) {
    return ranges.sum(
        [&](IndexRange part) { return (part(other).cast<double>() * part(q)).sum(); });
  };
  const auto add = [&](double factor, const AlignedVector<float>& other) {
    ranges.for_each([&](IndexRange part) { part(q) += factor * part(other).cast<double>(); });
  };

  std::vector<double> shares(pairs.size());
  for (auto index = std::ssize(pairs) - 1; index >= 0; --index) {
    shares[index] = dot(pairs[index].step) / pairs[index].product;
    add(-shares[index], pairs[index].change);
  }
  double factor = 1;
  if (!pairs.empty()) {
    factor = pairs.back().product / ranges.sum([&](IndexRange part) {
      return (part(pairs.back().change).cast<double>().square() * part(scales)).sum();
    });
  }
  ranges.for_each([&](IndexRange part) { part(q) *= factor * part(scales); });
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    add(shares[index] - dot(pairs[index].change) / pairs[index].product, pairs[index].step);
  }
}

}  // namespace hades::detail
