// The structured SVM's objective, by a sweep over all examples on the finest level:
//
//   P(w) = lambda/2 |w|^2 + 1/M sum_m weight_m max_y [loss(truth_m, y) - <w, psi_m(y)>]
#pragma once

#include <algorithm>
#include <cmath>

#include <hades/exec/serial.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/example_loops.hpp>

namespace hades {

/// found <= P(w) <= bound
struct Primal {
  double found = 0;  ///< From the outputs that the oracle found.
  double bound = 0;  ///< From the oracle's own bounds; infinite if it has none.

  [[nodiscard]] bool certified() const { return std::isfinite(bound); }
  [[nodiscard]] double reported() const { return certified() ? bound : found; }
};

namespace detail {

/// An example's term, before its weight, from the hinge, the excess and the loss of what the oracle
/// found. The truth, whose hinge is 0, is always a candidate, so an oracle whose own bound rules it
/// out has proved nothing.
[[nodiscard]] inline Primal term_of(double hinge, double excess, double loss) {
  constexpr double rounding = 1e-4;  // Of an oracle that sums in single precision.
  require(excess >= 0, "the oracle returned an excess of ", excess, ", expected at least 0");
  const bool refuted = hinge + excess < -rounding * (1 + std::abs(loss));
  return {std::max(0.0, hinge), refuted ? unknown_excess : std::max(0.0, hinge + excess)};
}

/// The regulariser plus the mean of all ranks' terms.
[[nodiscard]] inline Primal add_up(const FixedArray<Primal>& terms, double regulariser,
                                   const Group& group) {
  const int total = count_examples(group, terms.size());
  Primal own;
  for (const Primal term : terms) {
    own = {own.found + term.found / total, own.bound + term.bound / total};
  }
  return {regulariser + group.total(own.found), regulariser + group.total(own.bound)};
}

}  // namespace detail

/// Sums in the order of the examples, so the result does not depend on the threads. With a
/// `Distributed` executor it is the primal over the examples of all ranks.
template <StructuredProblem P, Executor E = Serial>
[[nodiscard]] Primal evaluate_primal(const P& problem, Examples<P> examples, Weights w,
                                     double lambda, const E& executor = {}) {
  detail::validate_weights(w, problem.dimension());
  const auto decoders =
      detail::make_decoders(problem, executor.workers(), make_evaluation_oracle<P>);
  const detail::FixedArray<Primal> terms(examples.size());
  detail::for_each_example(executor, static_cast<int>(examples.size()), [&](int index, int worker) {
    const ExampleOf<P>& example = examples[index];
    if (example.weight > 0) {
      auto& decoder = decoders[worker];
      const double excess = decoder.decode(decoder.bind(w, example));
      const Primal term = detail::term_of(decoder.hinge(), excess, decoder.loss());
      terms[index] = {example.weight * term.found, example.weight * term.bound};
    }
  });
  return detail::add_up(terms, lambda / 2 * detail::squared_norm(w), detail::group_of(executor));
}

}  // namespace hades
