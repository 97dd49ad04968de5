// A model's distribution over the labellings of one input.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/forward_backward/scaled_sum_product.hpp>
#include <hades/model/detail/validation.hpp>
#include <hades/model/label_mask.hpp>

namespace hades {

/// Its figures are calibrated only for weights that were trained by likelihood.
class Posterior {
 public:
  /// The distribution of a model's scores, given that only the `allowed` labels occur.
  template <std::floating_point Scalar>
  Posterior(detail::ScaledSumProduct<Scalar> sums, const LabelMask& allowed)
      : sums_(sums.labels()) {
    Matrix<double> penalties(sums.nodes(), sums.labels());
    detail::apply_mask(allowed, penalties);
    for (int part = 0; part < sums.nodes(); ++part) {
      sums.scores(part) += penalties.row(part);
      const double highest = sums.scores(part).maxCoeff();
      sums.scores(part).array() -= highest;
      offset_ += highest;
    }
    sums.solve();
    require(std::isfinite(offset_ + sums.log_z()), "a score is not finite");
    marginals_ = Matrix<double>(sums.marginals().view().leftCols(sums.labels()));
    sums_ = std::move(sums);
  }

  /// False on a graph with cycles, where all figures are the Bethe approximation.
  [[nodiscard]] bool exact() const { return sums_.exact(); }
  /// False if that approximation's messages did not settle. Its figures may then be far off.
  [[nodiscard]] bool converged() const { return sums_.converged(); }
  [[nodiscard]] double log_z() const { return offset_ + sums_.log_z(); }

  /// One row per part and one column per label.
  [[nodiscard]] const Matrix<double>& marginals() const { return marginals_; }

  [[nodiscard]] double log_probability(std::span<const int> labels) const {
    require(std::ssize(labels) == sums_.nodes(), "there are ", labels.size(), " labels for ",
            sums_.nodes(), " parts");
    for (const int label : labels) {
      detail::validate_label(label, sums_.labels());
    }
    return std::min(0.0, sums_.score(labels) - sums_.log_z());
  }

  /// The most probable label of each part, which minimises the expected number of wrong parts.
  [[nodiscard]] std::vector<int> max_marginal_labels() const {
    std::vector<int> labels(marginals_.rows());
    for (int part = 0; part < marginals_.rows(); ++part) {
      labels[part] =
          detail::best_label({&marginals_(part, 0), &marginals_(part, 0) + sums_.labels()});
    }
    return labels;
  }

 private:
  detail::ScaledSumProduct<double> sums_;
  Matrix<double> marginals_;
  /// The sum of each part's highest score. It is kept out of `sums_`, where one huge score would
  /// round away the others.
  double offset_ = 0;
};

}  // namespace hades
