// The 1-slack cutting-plane (bundle) method.
#pragma once

#include <utility>

#include <hades/learn/detail/cutting_plane_run.hpp>
#include <hades/learn/detail/resume/tuning.hpp>

namespace hades {

/// Minimises the structured SVM's objective. Each pass adds one plane, the mean of every example's
/// most violated constraint, and solves the dual over the planes. Returns the best weights seen.
/// With a `Distributed` executor each rank passes its own examples, and all get the same result.
template <Executor E = Serial>
class CuttingPlane {
 public:
  explicit CuttingPlane(CuttingPlaneOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return detail::group_of(executor_).together([&] {
      detail::validate_examples(problem, examples, executor_);
      const CuttingPlaneOptions options =
          detail::options_for_run(options_, detail::group_of(executor_));
      return detail::CuttingPlaneRun(problem, examples, options, executor_).solve(observer);
    });
  }

 private:
  CuttingPlaneOptions options_;
  E executor_;
};

}  // namespace hades
