// Connectivity without an LP: any solver's labelling, repaired until the potentials hold.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/inference/connectivity.hpp>
#include <hades/inference/detail/repair/connected_descent.hpp>
#include <hades/inference/detail/repair/region_joiner.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline bool meets_hard_constraints(std::span<const ConnectedRegion> regions,
                                                 std::span<const int> labels) {
  return std::ranges::all_of(regions, [&](const ConnectedRegion& region) {
    return !region.is_hard() || region.is_connected(labels);
  });
}

/// Gives each component of the graph the one label with the least unary energy, and a label that
/// must be connected to one component at most.
template <class Scalar>
[[nodiscard]] std::vector<int> uniform_labels(const PairwiseModel<Scalar>& model,
                                              std::span<const ConnectedRegion> regions) {
  const Pieces components = find_pieces(model.topology(), [](int /*node*/) { return true; });
  Matrix<double> energies(components.count, model.max_label_count());
  for (int node = 0; node < model.node_count(); ++node) {
    for (int label = 0; label < model.max_label_count(); ++label) {
      energies(components.of_node[node], label) +=
          label < model.label_count(node) ? model.unary(node)[label] : forbidden<double>;
    }
  }
  std::vector<int> chosen(components.count);
  for (int component = 0; component < components.count; ++component) {
    energies.row(component).minCoeff(&chosen[component]);
    for (const ConnectedRegion& region : regions) {
      if (region.is_hard() && !region.is_background() && region.label() == chosen[component]) {
        energies.view().col(region.label()).setConstant(forbidden<double>);
      }
    }
  }
  std::vector<int> labels;
  for (const int component : components.of_node) {
    labels.push_back(chosen[component]);
  }
  return labels;
}

/// Joining one region can split another. Giving strays to their neighbours soon settles that.
template <class Scalar>
void enforce_hard_constraints(const PairwiseModel<Scalar>& model,
                              std::span<const ConnectedRegion> regions, std::vector<int>& labels) {
  constexpr int max_passes = 4;
  for (int pass = 0; !meets_hard_constraints(regions, labels); ++pass) {
    if (pass == max_passes) {
      labels = uniform_labels(model, regions);
      return;
    }
    for (const ConnectedRegion& region : regions) {
      if (region.is_hard() && !region.is_connected(labels)) {
        labels = RegionJoiner(model, regions, region, labels).joined(pass == 0);
      }
    }
  }
}

/// Changes `labels` so that every hard potential holds, and each soft one whose penalty is worth
/// saving, then lowers the energy locally. Returns the energy with the penalties.
///
/// On a connected graph without forbidden states it always succeeds. Elsewhere a solution may not
/// exist, or be NP-hard to find; the energy is infinite if none was found.
template <class Scalar>
double repair_connectivity(const PairwiseModel<Scalar>& model,
                           std::span<const ConnectedRegion> regions, std::vector<int>& labels) {
  const auto finish = [&](std::vector<int>& candidate) {
    enforce_hard_constraints(model, regions, candidate);
    ConnectedDescent(model, regions, candidate).run();
    return model.energy(candidate) + connectivity_energy(regions, candidate);
  };
  double energy = finish(labels);
  for (const ConnectedRegion& region : regions) {
    if (!region.is_hard() && !region.is_connected(labels)) {
      std::vector<int> joined = RegionJoiner(model, regions, region, labels).joined(true);
      if (const double joined_energy = finish(joined); joined_energy < energy) {
        labels = std::move(joined);
        energy = joined_energy;
      }
    }
  }
  return energy;
}

}  // namespace detail

/// Adds connectivity potentials to a solver, in about O(edges log nodes) more time. The solver's
/// bound stays valid, so an exact answer that happens to be connected is still proved.
template <MapSolver Solver>
class Connected {
 public:
  using Scalar = typename Solver::Scalar;

  Connected() = default;
  explicit Connected(std::vector<Connectivity> potentials, Solver solver = Solver{})
      : potentials_(std::move(potentials)), solver_(std::move(solver)) {}
  explicit Connected(std::initializer_list<Connectivity> potentials) : potentials_(potentials) {}

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    return repaired(model, solver_.solve(model));
  }

  const MapResult& solve(const PairwiseModel<Scalar>& model, std::vector<Scalar>& messages,
                         int sweeps)
    requires WarmMapSolver<Solver>
  {
    return repaired(model, solver_.solve(model, messages, sweeps));
  }

  [[nodiscard]] std::span<const Connectivity> potentials() const { return potentials_; }

  [[nodiscard]] bool proves_bounds() const { return detail::may_prove_bounds(solver_); }
  [[nodiscard]] bool is_default_trws() const {
    return potentials_.empty() && detail::is_default_trws(solver_);
  }

  /// That of the solver, if it has one.
  [[nodiscard]] std::string_view name() const
    requires requires(const Solver& solver) { solver.name(); }
  {
    return solver_.name();
  }

 private:
  const MapResult& repaired(const PairwiseModel<Scalar>& model, const MapResult& unconstrained) {
    const std::vector<detail::ConnectedRegion> regions = detail::make_regions(model, potentials_);
    if (detail::connectivity_energy(regions, unconstrained.labels) == 0) {
      return unconstrained;
    }
    result_ = unconstrained;
    result_.energy = detail::repair_connectivity(model, regions, result_.labels);
    result_.raise_bound(unconstrained.lower_bound);
    return result_;
  }

  std::vector<Connectivity> potentials_;
  Solver solver_{};
  MapResult result_;
};

}  // namespace hades
