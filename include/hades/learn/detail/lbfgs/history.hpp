// The last few steps of L-BFGS, and the estimate of the inverse Hessian that they give.
#pragma once

#include <concepts>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/learn/detail/lbfgs/chunked_loops.hpp>
#include <hades/learn/detail/lbfgs/decorrelator.hpp>

namespace hades::detail {

/// A step s and the change y of the gradient along it. They only steer the search, so single
/// precision is enough.
template <std::floating_point Stored = float>
struct CurvaturePair {
  AlignedVector<Stored> step;
  AlignedVector<Stored> change;
  double product = 0;  ///< <s, y>

  void visit_state(Archive& archive) { archive(step, change, product); }
};

/// The matrix S C S that the inverse Hessian starts from: S is diagonal, and C decorrelates.
template <std::floating_point Scalar>
struct Preconditioner {
  AlignedVector<Scalar> scales;
  Decorrelator<Scalar> decorrelate;

  void apply(const IndexRanges& ranges, AlignedVector<Scalar>& q) {
    const auto scale = [&](IndexRange part) { part(q) *= part(scales); };
    ranges.for_each(scale);
    decorrelate(q);
    ranges.for_each(scale);
  }
};

/// Turns `q` into H q by the two-loop recursion. `pairs` come oldest first; H starts from `start`,
/// times the factor that fits the newest pair. `spare` is scratch space of the size of `q`.
template <std::floating_point Scalar, std::floating_point Stored>
void apply_inverse_hessian(const std::vector<CurvaturePair<Stored>>& pairs,
                           Preconditioner<Scalar>& start, const IndexRanges& ranges,
                           AlignedVector<Scalar>& q, AlignedVector<Scalar>& spare) {
  const auto dot = [&](const AlignedVector<Stored>& other) {
    return ranges.sum(
        [&](IndexRange part) { return (part(other).template cast<Scalar>() * part(q)).sum(); });
  };
  const auto add = [&](double factor, const AlignedVector<Stored>& other) {
    ranges.for_each(
        [&](IndexRange part) { part(q) += factor * part(other).template cast<Scalar>(); });
  };

  std::vector<double> shares(pairs.size());
  for (auto index = std::ssize(pairs) - 1; index >= 0; --index) {
    shares[index] = dot(pairs[index].step) / pairs[index].product;
    add(-shares[index], pairs[index].change);
  }
  start.apply(ranges, q);
  if (!pairs.empty()) {
    const CurvaturePair<Stored>& newest = pairs.back();
    ranges.for_each(
        [&](IndexRange part) { part(spare) = part(newest.change).template cast<Scalar>(); });
    start.apply(ranges, spare);
    const double factor = newest.product / ranges.sum([&](IndexRange part) {
      return (part(newest.change).template cast<Scalar>() * part(spare)).sum();
    });
    ranges.for_each([&](IndexRange part) { part(q) *= factor; });
  }
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    add(shares[index] - dot(pairs[index].change) / pairs[index].product, pairs[index].step);
  }
}

}  // namespace hades::detail
