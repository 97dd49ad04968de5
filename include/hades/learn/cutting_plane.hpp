// The 1-slack cutting-plane (bundle) method.
#pragma once

#include <utility>

#include <hades/learn/detail/cutting_plane_run.hpp>
#include <hades/learn/detail/learner.hpp>

namespace hades {

/// Minimises the structured SVM's objective. Each pass adds one plane, the mean of every example's
/// most violated constraint, and solves the dual over the planes. Returns the best weights seen.
/// With a `Distributed` executor each rank passes its own examples, and all get the same result.
template <Executor E = Serial>
class CuttingPlane : public detail::Learner<CuttingPlaneOptions, E> {
 public:
  explicit CuttingPlane(CuttingPlaneOptions options = {}, E executor = E())
      : detail::Learner<CuttingPlaneOptions, E>(std::move(options), std::move(executor)) {}

  using detail::Learner<CuttingPlaneOptions, E>::train;

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, CuttingPlaneOptions& options) {
      const detail::DifferencesOf<detail::Rival::most_violated, P, E> differences(data);
      return detail::CuttingPlaneRun<>(data, differences, options).solve(observer);
    });
  }
};

}  // namespace hades
