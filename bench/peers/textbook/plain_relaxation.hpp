// The baseline: the connected relaxation with all pairs tried, one cut a round and a cold LP. In
// all else it has the library's means: one row per edge, max-flow on the contracted support, and
// minimal separators nearest the stray. It takes the first violated pair, from the largest y down.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/clp.hpp>
#include <hades/polytope/detail/map/local_polytope.hpp>
#include <hades/polytope/detail/separation/separation.hpp>

namespace hades::bench {

/// Column v is y of node v, as in the LP of any binary model.
inline std::optional<LpRow> first_violated_row(const Topology& topology,
                                               std::span<const double> y) {
  std::vector<int> order(y.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int node) { return std::pair(-y[node], node); });
  for (auto i = order.begin(); i != order.end() && y[*i] > 0.5; ++i) {
    detail::SeparatorFlow flow(topology, y, *i);
    for (auto j = i + 1; j != order.end() && y[*i] + y[*j] > 1 + detail::lp_tolerance; ++j) {
      if (y[*i] + y[*j] - flow.solve(*j) > 1 + detail::lp_tolerance) {
        LpRow row{{{*i}, {*j}}, 1};
        const auto on_side = [&](int node) { return flow.on_stray_side(node); };
        const detail::SeparatorCut cut =
            detail::SeparatorPruner(topology, *i).cut_around(*j, on_side);
        for (const int node : cut.separator) {
          row.add({node}, -1);
        }
        return row;
      }
    }
  }
  return std::nullopt;
}

/// The optimum of the relaxation in which label 1 of a binary model is connected.
inline double plain_relaxation(const PairwiseModel<double>& model) {
  LpProblem program = detail::LocalPolytope(model).program();
  while (true) {
    detail::CuttingPlaneLp<ClpProgram> cold(program);
    cold.solve(detail::Deadline(no_time_limit));
    const std::optional<LpRow> row =
        first_violated_row(model.topology(), cold.solution().first(model.node_count()));
    if (!row) {
      return cold.bound();
    }
    program.rows.push_back(*row);
  }
}

}  // namespace hades::bench
