// What every form of BCFW must satisfy.
#pragma once

#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>

#include "learn/toy_problems.hpp"

namespace hades::test {

inline constexpr double search_error = 1e-6;

inline void check_brackets(const Result& result, double optimum, double gap) {
  CHECK(result.termination == Termination::gap_reached);
  CHECK(result.certified);
  CHECK(*result.dual <= optimum + search_error);
  CHECK(result.primal >= optimum - search_error);
  CHECK(*result.gap() <= gap * result.primal);
}

/// Trains, and checks that the dual never falls and that the weights are the sum of the blocks.
template <class Problem>
void check_dual_state(const Problem& problem, Examples<Problem> examples,
                      const BcfwOptions& options, auto& steps) {
  const Serial serial;
  detail::BcfwRun run(problem, examples, options, serial, steps);
  double dual = 0;
  const auto watch = [&](const Progress& progress) {
    CHECK(*progress.dual() >= dual - 1e-12);
    dual = *progress.dual();
  };
  CHECK(*run.solve_path({options.lambda}, watch).front().dual >= dual);
  CHECK(dual > 0);
  const std::vector<double> maintained = run.state().sum_of_blocks();
  std::vector<double> summed(maintained.size());
  steps.add_blocks(FeatureSink(summed).scaled(1 / options.lambda));
  CHECK((view(maintained) - view(summed)).norm() < 1e-9 * view(summed).norm());
}

}  // namespace hades::test
