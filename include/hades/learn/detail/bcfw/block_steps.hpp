// What BCFW's loop asks of the owner of the blocks: LocalSteps or ShardedSteps.
#pragma once

#include <concepts>
#include <optional>

#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/bcfw/source.hpp>
#include <hades/learn/svm_objective.hpp>

namespace hades::detail {

/// `step` goes on with a source's turn, and returns its tally once that is over. `sweep` fills in
/// the terms of some examples, and its parts 0, 1, ... come to those of all. `finest_gaps`
/// sums the block gaps that the examples' last steps on the finest level saw.
template <class T>
concept BlockSteps = requires(T& steps, Source source, DualState& state, double max_passes,
                              int part, Weights w, bool feeds, const FixedArray<Primal>& terms) {
  { steps.step(source, state, max_passes) } -> std::same_as<std::optional<VisitTally>>;
  { steps.sweep(part, w, feeds, terms) } -> std::same_as<VisitTally>;
  { steps.finest_gaps() } -> std::same_as<double>;
  { steps.passes() } -> std::same_as<double>;
};

}  // namespace hades::detail
