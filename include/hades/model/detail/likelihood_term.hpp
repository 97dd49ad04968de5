// From the marginals of one example to the derivatives of its likelihood by its scores.
#pragma once

#include <concepts>
#include <span>

#include <hades/core/probabilistic.hpp>
#include <hades/inference/detail/forward_backward/scaled_sum_product.hpp>

namespace hades::detail {

/// Solves `sums` for one term of a likelihood. Each node's marginals p become the term's weighted
/// derivative by that node's scores: p - [label is true], or p (1 - p) for the curvature. The
/// tables' counts gain the same for the pair scores.
template <std::floating_point Scalar>
LikelihoodTerm differentiate(ScaledSumProduct<Scalar>& sums, std::span<const int> truth,
                             double weight, Derivative derivative) {
  const bool curvature = derivative == Derivative::curvature;
  sums.solve();
  sums.count_pairs(weight, curvature);
  for (int node = 0; node < sums.nodes(); ++node) {
    PaddedRow<Scalar> p = padded_row(sums.marginals(), node);
    if (curvature) {
      p = weight * p * (1 - p);
    } else {
      p *= weight;
      p[truth[node]] -= weight;
    }
  }
  for (const auto [from, to, table] : sums.links()) {
    sums.table(table).counts(truth[from], truth[to]) -= curvature ? 0 : weight;
  }
  return {sums.log_z() - sums.score(truth), sums.exact()};
}

/// What multiplies a score's derivative to give that of a weight whose feature is `value`.
[[nodiscard]] inline double chain_factor(double value, Derivative derivative) {
  return derivative == Derivative::curvature ? value * value : value;
}

}  // namespace hades::detail
