// The likelihood of a multiclass model: multinomial logistic regression.
#pragma once

#include <concepts>
#include <span>

#include <hades/model/detail/linear/scorer_derivative.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class MulticlassLikelihood {
 public:
  explicit MulticlassLikelihood(const LabelScorer& scorer)
      : scorer_(scorer), sums_(scorer.labels()) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    derivative_ = derivative;
    scorer_.start(w, sum, derivative);
  }

  LikelihoodTerm add(const Features& x, int truth, double weight) {
    sums_.reset(1);
    scorer_.clear();
    scorer_.take(x);
    scorer_.score(0, x, sums_.scores(0));
    const LikelihoodTerm term = differentiate(sums_, {&truth, 1}, weight, derivative_);
    scorer_.add(0, x, padded_row(sums_.marginals(), 0));
    return term;
  }

  void finish() { scorer_.finish(); }

 private:
  ScorerDerivative<Scalar> scorer_;
  ScaledSumProduct<Scalar> sums_;
  Derivative derivative_ = Derivative::gradient;
};

}  // namespace hades::detail
