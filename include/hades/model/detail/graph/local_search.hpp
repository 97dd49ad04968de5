// Improves a labelling of a training graph on the few cells that hold it. They are made finer along
// its boundaries, since that is where a finer level would disagree with it.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include <hades/graph/detail/partition.hpp>
#include <hades/inference/icm.hpp>
#include <hades/model/detail/graph/energy.hpp>
#include <hades/model/detail/graph/loss_terms.hpp>

namespace hades::detail {

/// The finest level that has at most so many nodes, or else the coarsest.
[[nodiscard]] inline int level_within(const Hierarchy& hierarchy, int nodes) {
  int level = 0;
  while (level < hierarchy.finest() && hierarchy.group_count(level + 1) <= nodes) {
    ++level;
  }
  return level;
}

/// How a search cuts up a graph. A labelling that needs more cells than the budget gets them.
[[nodiscard]] inline Refinement search_refinement(const Hierarchy& hierarchy) {
  // With twice the cells a search takes half as long again, and training is no faster.
  constexpr int atoms_per_cell = 16;
  // A cell changes its label as a whole, so even one far from a boundary must not be too large.
  constexpr int fewest_cells = 48;
  return {.coarsest_level = level_within(hierarchy, fewest_cells),
          .cell_budget = std::max(fewest_cells, hierarchy.atom_count() / atoms_per_cell)};
}

/// About how many cells a search has. The outputs of fine levels need more than the budget.
[[nodiscard]] inline int usual_search_cells(const Hierarchy& hierarchy) {
  constexpr int budgets = 3;
  const int cells = budgets * search_refinement(hierarchy).cell_budget;
  return std::clamp(cells, hierarchy.group_count(0), hierarchy.atom_count());
}

/// Iterated conditional modes on the cells, so the labelling never gets worse.
template <std::floating_point Scalar>
class LocalSearch {
 public:
  /// `energy` and `loss` are bound to `x`, and `labels` passes its `is_labelling`.
  void improve(const TrainingGraph& x, GraphEnergy<Scalar>& energy, const LossTerms& loss,
               std::span<int> labels) {
    cells_.build(x, labels, search_refinement(x.hierarchy()));
    PairwiseModel<Scalar>& model = energy.build(cells_);
    cells_.for_each_cell(
        [&](int cell, int level, int node) { loss.add_to(model.unary(cell), level, node); });
    cells_.relabel(icm_.improve(model, cells_.labels()).labels, labels);
  }

 private:
  Partition cells_;
  Icm<Scalar> icm_;
};

}  // namespace hades::detail
