// A model's distribution over the labellings of one input.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/probabilistic.hpp>
#include <hades/inference/scaled_sum_product.hpp>
#include <hades/model/label_mask.hpp>

namespace hades {

/// Its figures are calibrated only for weights that were trained by likelihood.
class Posterior {
 public:
  /// The distribution of a model's scores, given that only the `allowed` labels occur.
  Posterior(detail::ScaledSumProduct sums, const LabelMask& allowed) : sums_(std::move(sums)) {
    Matrix<double> penalties(sums_.nodes(), sums_.labels());
    apply_mask(allowed, penalties);
    for (int part = 0; part < sums_.nodes(); ++part) {
      sums_.scores(part) += penalties.row(part);
    }
    sums_.solve();
    require(std::isfinite(sums_.log_z()), "a score is not finite");
    marginals_ = Matrix<double>(sums_.marginals().view().leftCols(sums_.labels()));
  }

  /// False on a graph with cycles, where all figures are the Bethe approximation.
  [[nodiscard]] bool exact() const { return sums_.exact(); }
  [[nodiscard]] double log_z() const { return sums_.log_z(); }

  /// One row per part and one column per label.
  [[nodiscard]] const Matrix<double>& marginals() const { return marginals_; }

  [[nodiscard]] double log_probability(std::span<const int> labels) const {
    require(std::ssize(labels) == sums_.nodes(), "there are ", labels.size(), " labels for ",
            sums_.nodes(), " parts");
    for (const int label : labels) {
      require(label >= 0 && label < sums_.labels(), "label ", label, " is outside 0..",
              sums_.labels() - 1);
    }
    return std::min(0.0, sums_.score(labels) - log_z());
  }

  /// The most probable label of each part, which minimises the expected number of wrong parts.
  [[nodiscard]] std::vector<int> max_marginal_labels() const {
    std::vector<int> labels(marginals_.rows());
    for (int part = 0; part < marginals_.rows(); ++part) {
      labels[part] = best_label({&marginals_(part, 0), &marginals_(part, 0) + sums_.labels()});
    }
    return labels;
  }

 private:
  detail::ScaledSumProduct sums_;
  Matrix<double> marginals_;
};

namespace detail {

/// Solves `sums` for one term of a likelihood. Each node's marginals p become the term's weighted
/// derivative by that node's scores: p - [label is true], or p (1 - p) for the curvature. The
/// tables' counts gain the same for the pair scores.
inline LikelihoodTerm differentiate(ScaledSumProduct& sums, std::span<const int> truth,
                                    double weight, Derivative derivative) {
  const bool curvature = derivative == Derivative::curvature;
  sums.solve();
  sums.count_pairs(weight, curvature);
  for (int node = 0; node < sums.nodes(); ++node) {
    PaddedRow p = padded_row(sums.marginals(), node);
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

}  // namespace detail

}  // namespace hades
