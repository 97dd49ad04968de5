// The objective of likelihood training:
//
//   P(w) = lambda/2 |w|^2 + l1 |w|_1 + 1/M sum_m weight_m (-log p(truth_m | x_m; w))
#pragma once

#include <hades/core/probabilistic.hpp>
#include <hades/exec/serial.hpp>
#include <hades/learn/detail/lbfgs/likelihood_sum.hpp>
#include <hades/learn/lbfgs_options.hpp>

namespace hades {

/// P(w), for examples that suit the problem.
template <Probabilistic P, Executor E = Serial>
[[nodiscard]] double evaluate_likelihood(const P& problem, Examples<P> examples, Weights w,
                                         double lambda, double l1 = 0, const E& executor = {}) {
  detail::validate_weights(w, problem.dimension());
  detail::LikelihoodSum<P, E> data_term(problem, examples, LbfgsOptions{}.shards, executor);
  detail::AlignedVector<double> gradient;
  return data_term(w, Derivative::gradient, gradient).loss + lambda / 2 * w.squaredNorm() +
         l1 * w.lpNorm<1>();
}

}  // namespace hades
