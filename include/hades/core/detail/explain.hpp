// Says in the compiler's first error what a type lacks to be a StructuredProblem.
#pragma once

#include <hades/core/problem.hpp>

namespace hades::detail {

/// Stops the build with the signature of each member that is missing or wrong. Call it from an
/// overload for the types that fail the concept, whose own diagnostics run to twenty lines.
template <class P>
constexpr void explain_problem() {
  static_assert(HasInputAndOutput<P>,
                "a problem needs the types Input and Output, and Output must be semiregular");
  if constexpr (HasInputAndOutput<P>) {
    static_assert(HasConstDimension<P>, "a problem needs: int dimension() const");
    static_assert(HasConstLoss<P>, "a problem needs: double loss(truth, y) const");
    static_assert(HasConstAddFeatures<P>,
                  "a problem needs: void add_features(x, y, FeatureSink) const");
    static_assert(
        HasConstMostViolated<P> || HasConstMakeOracle<P>,
        "a problem needs: Output most_violated(Weights, x, truth) const, or make_oracle() "
        "const giving an oracle with bind(Weights, x, truth) and decode(level, y)");
  }
}

}  // namespace hades::detail
