// A rooted instance for the search: column v says whether node v is chosen, at cost -weight.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/mwcs/arborescence.hpp>
#include <hades/polytope/detail/mwcs/dual_ascent.hpp>
#include <hades/polytope/detail/mwcs/heuristic.hpp>
#include <hades/polytope/detail/search/search.hpp>
#include <hades/polytope/detail/separation/separation.hpp>

namespace hades::detail::mwcs {

class RootedFormulation {
 public:
  /// `instance` has no repeated edges. The moats become the first cuts. All arguments must outlive
  /// the formulation.
  RootedFormulation(const Instance& instance, std::span<const Moat> moats, bool with_arcs,
                    Incumbent& incumbent)
      : instance_(instance), moats_(moats), incumbent_(incumbent) {
    if (with_arcs) {
      arborescence_.emplace(instance);
    }
  }

  [[nodiscard]] LpProblem program() const {
    LpProblem program;
    program.rows.push_back({{{instance_.root}}, 1, true});
    for (int node = 0; node < instance_.node_count(); ++node) {
      program.add_column(-instance_.weights[node]);
    }
    if (arborescence_) {
      arborescence_->extend(program);
    }
    return program;
  }

  [[nodiscard]] std::vector<LpRow> separate(std::span<const double> x, const Deadline& deadline) {
    std::vector<LpRow> rows;
    for (const Moat& moat : std::exchange(moats_, {})) {
      rows.push_back(separator_row(moat.terminal, moat.boundary));
    }
    add_degree_rows(x, rows);
    if (arborescence_) {
      arborescence_->separate(x, deadline, rows);
    }
    if (!arborescence_ || rows.empty()) {
      add_separator_rows(x.first(instance_.node_count()), deadline, rows);
    }
    return rows;
  }

  void round(std::span<const double> x) {
    std::vector<double> guide(instance_.node_count());
    std::vector<int> chosen;
    const Pieces pieces = find_pieces(instance_.topology, [&](int node) { return x[node] > 0.5; });
    for (int node = 0; node < instance_.node_count(); ++node) {
      guide[node] = instance_.toll(node) * (1 - x[node]);
      if (pieces.of_node[node] == pieces.of_node[instance_.root]) {
        chosen.push_back(node);
      }
    }
    incumbent_.offer(instance_, chosen);
    offer_trees(instance_, guide, roundings_++, incumbent_);
  }

  [[nodiscard]] double best_cost() const { return -incumbent_.weight; }

  /// Undecided nodes of large weight or toll move the bound most.
  [[nodiscard]] std::vector<int> branching_columns(std::span<const double> x) const {
    return fractional_columns(x.first(instance_.node_count()),
                              [&](int node) { return std::abs(instance_.weights[node]); });
  }

 private:
  void add_separator_rows(std::span<const double> y, const Deadline& deadline,
                          std::vector<LpRow>& rows) const {
    for (const SeparatorCut& cut : find_separator_cuts(instance_.topology, y, instance_.root,
                                                       instance_.weights, 0, deadline)) {
      for (const int stray : cut.strays) {
        if (stray == cut.strays.front() || instance_.is_terminal(stray)) {
          rows.push_back(separator_row(stray, cut.separator));
        }
      }
    }
  }

  /// With y_root = 1 a separator inequality reads y_stray <= y(separator).
  [[nodiscard]] static LpRow separator_row(int stray, std::span<const int> separator) {
    LpRow row{{{stray}}};
    for (const int node : separator) {
      row.add({node}, -1);
    }
    return row;
  }

  /// Rows that some best set obeys: a chosen node that is no terminal has two chosen neighbours,
  /// and a terminal next to a chosen node is chosen. Adds those that `x` violates.
  void add_degree_rows(std::span<const double> x, std::vector<LpRow>& rows) const {
    for (int node = 0; node < instance_.node_count(); ++node) {
      if (x[node] <= lp_tolerance || instance_.is_terminal(node)) {
        continue;
      }
      LpRow two_neighbours{{{node, 2}}};
      for (const auto [neighbour, edge] : instance_.topology.incident(node)) {
        two_neighbours.add({neighbour}, -1);
        if (instance_.is_terminal(neighbour) && x[node] > x[neighbour] + lp_tolerance) {
          rows.push_back({{{node}, {neighbour, -1}}});
        }
      }
      if (two_neighbours.slack(x) < -lp_tolerance) {
        rows.push_back(std::move(two_neighbours));
      }
    }
  }

  const Instance& instance_;
  std::span<const Moat> moats_;
  Incumbent& incumbent_;
  std::optional<Arborescence> arborescence_;
  int roundings_ = 0;
};

}  // namespace hades::detail::mwcs
