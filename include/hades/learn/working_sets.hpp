// What one run of Bcfw hands to the next.
#pragma once

#include <vector>

#include <hades/core/problem.hpp>

namespace hades {

/// The outputs that a run kept for each example, and its weights. A later run can start from them
/// with another lambda, more examples or changed truths: it computes each output's loss and
/// features anew, so its bounds hold whatever has changed. Examples are matched by their place, so
/// add new ones at the end, and clear the set of one whose input has changed its shape.
template <StructuredProblem P>
struct WorkingSets {
  struct Entry {
    OutputOf<P> output{};
    double mass = 0;  ///< Its share of the example's dual variable. The truth has the rest.
  };

  struct Set {
    OutputOf<P> truth{};  ///< If the problem's `validate` no longer takes it, the set is dropped.
    std::vector<Entry> entries{};
  };

  std::vector<Set> sets{};
  std::vector<double> weights{};
  double lambda = 0;
};

}  // namespace hades
