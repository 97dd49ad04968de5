// What every minimiser of a pairwise energy offers, and what it returns.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/rounding.hpp>

namespace hades {

/// A node about which QPBO proves nothing.
inline constexpr int unlabelled = -1;

/// The time limit that never ends.
inline constexpr double no_time_limit = std::numeric_limits<double>::infinity();

enum class Feasibility {
  feasible,    ///< The labelling uses no forbidden state.
  none_found,  ///< It uses one, though a labelling without any may exist.
  infeasible,  ///< It is proved that every labelling uses one.
};

[[nodiscard]] constexpr std::string_view name_of(Feasibility feasibility) {
  if (feasibility == Feasibility::feasible) {
    return "feasible";
  }
  return feasibility == Feasibility::infeasible ? "infeasible" : "none found";
}

/// The `lower_bound` of a method that proves nothing.
inline constexpr double no_bound = -std::numeric_limits<double>::infinity();

/// lower_bound <= least energy <= energy, up to the rounding of the model's scalar type.
struct MapResult {
  std::vector<int> labels{};  ///< The best labelling seen; always one valid label per node.
  double energy = forbidden<double>;
  double lower_bound = no_bound;
  int iterations = 0;  ///< Sweeps, or cuts.

  [[nodiscard]] Feasibility feasibility() const {
    if (energy < forbidden<double>) {
      return Feasibility::feasible;
    }
    return lower_bound == forbidden<double> ? Feasibility::infeasible : Feasibility::none_found;
  }

  /// How far `energy` can lie above the least energy: 0 if solved, infinite if unknown.
  [[nodiscard]] double gap() const { return lower_bound >= energy ? 0 : energy - lower_bound; }

  /// Forgets the last answer and keeps its storage.
  void clear() {
    labels.clear();
    energy = forbidden<double>;
    lower_bound = no_bound;
    iterations = 0;
  }

  /// Keeps a labelling if it is the first, or better than the one in hand.
  void offer(std::span<const int> candidate, double candidate_energy) {
    if (labels.empty() || candidate_energy < energy) {
      labels.assign(candidate.begin(), candidate.end());
      energy = candidate_energy;
      lower_bound = std::min(lower_bound, energy);
    }
  }

  /// Keeps a bound if it is better. Rounding never lifts it above the energy.
  void raise_bound(double bound) { lower_bound = std::min(std::max(lower_bound, bound), energy); }

  /// Keeps the better labelling and the better bound of two results for one model.
  void absorb(const MapResult& other) {
    offer(other.labels, other.energy);
    raise_bound(other.lower_bound);
    iterations += other.iterations;
  }
};

/// A reusable workspace: its answer, valid until its next call, never depends on earlier calls.
template <class Solver>
concept MapSolver = std::copyable<Solver> &&
                    requires(Solver& solver, const PairwiseModel<typename Solver::Scalar>& model) {
                      { solver.solve(model) } -> std::same_as<const MapResult&>;
                    };

/// A solver that runs at most `sweeps` sweeps from the caller's messages and leaves its own there.
/// Messages of another size, such as none, mean a cold start; any others keep bounds valid.
template <class Solver>
concept WarmMapSolver =
    MapSolver<Solver> &&
    requires(Solver& solver, const PairwiseModel<typename Solver::Scalar>& model,
             std::vector<typename Solver::Scalar>& messages, int sweeps) {
      { solver.solve(model, messages, sweeps) } -> std::same_as<const MapResult&>;
    };

namespace detail {

/// False if a solver's `proves_bounds()` says that it is of no use for bounds on loopy graphs.
template <MapSolver Solver>
[[nodiscard]] bool may_prove_bounds(const Solver& solver) {
  if constexpr (requires { solver.proves_bounds(); }) {
    return solver.proves_bounds();
  } else {
    return true;
  }
}

/// True if a solver's `is_default_trws()` says that it gives the answers of `Trws{}`.
template <MapSolver Solver>
[[nodiscard]] bool is_default_trws(const Solver& solver) {
  if constexpr (requires { solver.is_default_trws(); }) {
    return solver.is_default_trws();
  } else {
    return false;
  }
}

}  // namespace detail

}  // namespace hades
