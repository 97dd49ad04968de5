// What the weights of every saved model must satisfy.
#pragma once

#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/iterate.hpp>

namespace hades::detail {

template <StructuredProblem P>
void validate_model_weights(const P& problem, const std::vector<double>& weights) {
  validate_weights(weights, problem.dimension());
  require(view(weights).allFinite(), "a weight is not finite");
  if constexpr (HasConstSigns<P>) {
    std::vector<double> allowed = weights;
    project(allowed, problem.signs());
    require(allowed == weights, "a weight has the wrong sign for the model's inference method");
  }
}

}  // namespace hades::detail
