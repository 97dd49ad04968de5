// The loss-augmented decoder, from coarse to fine, and the optional hooks that make it faster.
#pragma once

#include <concepts>
#include <limits>

#include <hades/core/feature_sink.hpp>
#include <hades/core/weights.hpp>

namespace hades {

/// What `decode` returns when it cannot bound how far its answer is from the best.
inline constexpr double unknown_excess = std::numeric_limits<double>::infinity();

/// Prepares to decode one example and returns its number of levels. The arguments stay alive and
/// unchanged until the next `bind`.
template <class O, class Input, class Output>
concept HasBind = requires(O& oracle, Weights w, const Input& x, const Output& truth) {
  { oracle.bind(w, x, truth) } -> std::integral;
};

/// Overwrites `y` with the output of largest loss + score on a level; level 0 is the coarsest, and
/// the last holds every output. Returns how far the best output of the *full* space can exceed
/// `y`: 0 if exact, bound minus value for a relaxation, otherwise `unknown_excess`.
template <class O, class Output>
concept HasDecode = requires(O& oracle, int level, Output& y) {
  { oracle.decode(level, y) } -> std::floating_point;
};

/// A stateful decoder and its workspace. Learners make one per thread and bind it to example after
/// example, so an answer must not depend on the examples bound before.
template <class O, class Input, class Output>
concept HierarchicalOracle = HasBind<O, Input, Output> && HasDecode<O, Output> && std::movable<O>;

/// Optional: loss + score of any output of the bound example, from what `bind` computed. With it
/// the solver keeps an example's past outputs themselves in place of their feature vectors.
template <class O, class Output>
concept HasValue = requires(O& oracle, const Output& y) {
  { oracle.value(y) } -> std::floating_point;
};

/// Optional: the work of decoding a level of the bound example, in multiply-adds or the like.
template <class O>
concept HasCost = requires(O& oracle, int level) {
  { oracle.cost(level) } -> std::convertible_to<double>;
};

/// Optional: with `static constexpr bool counts_multiply_adds = true`, the solver weighs `cost`
/// against its own work. Otherwise it trusts only the ratios between levels.
template <class O>
concept CountsMultiplyAdds = HasCost<O> && O::counts_multiply_adds;

/// Optional: raises the loss + score of `y`, an output of the bound example, by a cheap local
/// search, or leaves it as it is. The solver starts it from the outputs that it already has.
template <class O, class Output>
concept HasImprove = requires(O& oracle, Output& y) { oracle.improve(y); };

/// Optional: the work of one `improve`, in the unit of `cost`.
template <class O>
concept HasImproveCost = requires(O& oracle) {
  { oracle.improve_cost() } -> std::convertible_to<double>;
};

/// Optional: adds phi(x, truth) - phi(x, y) for the `y` of the last `decode`, from what the oracle
/// already holds, such as features summed per supernode.
template <class O>
concept HasAddDecodedDifference =
    requires(O& oracle, FeatureSink out) { oracle.add_decoded_difference(out); };

/// Optional: a second `bind` for warm starts. The solver keeps one `Memory` per example between
/// visits, and raises `effort` (0, 1, 2, ...) when cheap answers stop paying.
template <class O, class Input, class Output>
concept HasMemory = requires(O& oracle, Weights w, const Input& x, const Output& truth,
                             typename O::Memory& memory, int effort) {
  { oracle.bind(w, x, truth, memory, effort) } -> std::integral;
};

}  // namespace hades
