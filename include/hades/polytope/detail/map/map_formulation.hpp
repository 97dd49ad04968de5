// A pairwise model and its connectivity potentials, for the search.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/connected.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/marginal_solver.hpp>
#include <hades/polytope/detail/map/frustrated_cycles.hpp>
#include <hades/polytope/detail/map/local_polytope.hpp>
#include <hades/polytope/detail/map/region_cuts.hpp>
#include <hades/polytope/detail/search/search.hpp>

namespace hades::detail {

template <class Scalar>
class MapFormulation {
 public:
  /// Better labellings go to `result`. The references must outlive the formulation.
  MapFormulation(const PairwiseModel<Scalar>& model, std::span<const Connectivity> potentials,
                 MapResult& result)
      : model_(model),
        regions_(make_regions(model, potentials)),
        result_(result),
        polytope_(model),
        couplings_(polytope_.node_column_count()) {
    for (const ConnectedRegion& region : regions_) {
      region_cuts_.emplace_back(model, region, polytope_);
    }
    measure_couplings();
  }

  MapFormulation(const MapFormulation&) = delete;
  MapFormulation& operator=(const MapFormulation&) = delete;

  /// Tightens the LP beyond the local polytope from now on.
  void add_cycle_inequalities() { cycles_.emplace(model_.node_count(), polytope_.conjunctions()); }

  /// Hands the program over; call it once.
  [[nodiscard]] LpProblem program() { return std::move(polytope_.program()); }

  [[nodiscard]] std::vector<LpRow> separate(std::span<const double> x, const Deadline& deadline) {
    std::vector<LpRow> rows;
    for (RegionCuts& cuts : region_cuts_) {
      cuts.separate(x, deadline, rows);
    }
    if (cycles_) {
      cycles_->separate(x, deadline, rows);
    }
    return rows;
  }

  void round(std::span<const double> x) {
    std::vector<int> labels = marginals(x).most_probable_labels();
    const double energy = repair_connectivity(model_, regions_, labels);
    result_.offer(labels, energy);
    ++result_.iterations;
  }

  [[nodiscard]] double best_cost() const { return result_.energy; }

  [[nodiscard]] std::vector<int> branching_columns(std::span<const double> x) {
    for (RegionCuts& cuts : region_cuts_) {
      if (const std::optional<int> column = cuts.urgent_column(x)) {
        return {*column};
      }
    }
    return fractional_columns(x.first(polytope_.node_column_count()),
                              [&](int column) { return couplings_[column]; });
  }

  [[nodiscard]] Marginals marginals(std::span<const double> x) const {
    Marginals shares;
    shares.reset(model_);
    for (int node = 0; node < model_.node_count(); ++node) {
      for (int label = 0; label < model_.label_count(node); ++label) {
        shares[node][label] = polytope_.indicator(node, label).value(x);
      }
    }
    return shares;
  }

 private:
  /// A first guess at how much a column matters: its cost, and the costs in its rows.
  void measure_couplings() {
    const LpProblem& program = polytope_.program();
    for (int column = 0; column < std::ssize(couplings_); ++column) {
      couplings_[column] = std::abs(program.costs[column]);
    }
    for (const LpRow& row : program.rows) {
      double largest = 0;
      for (const LpTerm term : row.terms) {
        largest = std::max(largest, std::abs(program.costs[term.column]));
      }
      for (const LpTerm term : row.terms) {
        if (term.column < std::ssize(couplings_)) {
          couplings_[term.column] += largest;
        }
      }
    }
  }

  const PairwiseModel<Scalar>& model_;
  std::vector<ConnectedRegion> regions_;
  MapResult& result_;
  LocalPolytope polytope_;
  std::vector<double> couplings_;
  std::vector<RegionCuts> region_cuts_;
  std::optional<FrustratedCycles> cycles_;
};

}  // namespace hades::detail
