// Block-coordinate Frank-Wolfe with hierarchical decoding: the default learner.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/local_steps.hpp>
#include <hades/learn/detail/bcfw/run.hpp>
#include <hades/learn/detail/learner.hpp>
#include <hades/schedule/adaptive.hpp>
#include <hades/schedule/composed.hpp>
#include <hades/schedule/thesis.hpp>

namespace hades {

/// Minimises lambda/2 |w|^2 + 1/M sum_m weight_m max_y [loss(truth_m, y) - <w, psi_m(y)>], where
/// psi_m(y) = phi(x_m, truth_m) - phi(x_m, y), by raising the dual one example at a time.
///
/// A solver holds no state: every call starts afresh or from its checkpoint, and calls may overlap.
template <Schedule S = Adaptive, Executor E = Serial>
class Bcfw : public detail::Learner<BcfwOptions, E> {
 public:
  explicit Bcfw(BcfwOptions options = {}, S schedule = {}, E executor = E())
      : detail::Learner<BcfwOptions, E>(std::move(options), std::move(executor)),
        schedule_(std::move(schedule)) {
    detail::validate_schedule(schedule_);
    require<OptionError>(detail::group_of(this->executor()).size() == 1,
                         "Bcfw runs in one process; CoDBcfw is its form for several ranks");
  }

  using detail::Learner<BcfwOptions, E>::train;

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, BcfwOptions& options) {
      const double lambda = options.lambda;
      detail::LocalSteps steps = make_steps(data, options, {&lambda, 1});
      return detail::BcfwRun(data, options, steps).solve(observer, options.checkpoint);
    });
  }

  /// One result for each of `lambdas`, in their order, in place of `options.lambda`. They are
  /// solved from the largest down, each from the dual state that the one before left.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, BcfwOptions& options) {
      detail::LocalSteps steps = make_steps(data, options, lambdas);
      return detail::BcfwRun(data, options, steps).solve_path(lambdas, observer);
    });
  }

 private:
  template <StructuredProblem P>
  detail::LocalSteps make_steps(const detail::TrainingSetOf<P, E>& data, BcfwOptions& options,
                                std::span<const double> lambdas) const {
    detail::prepare_run(data, options, lambdas, schedule_,
                        [](detail::RunDescription& run) { run.text("solver", "bcfw"); });
    return detail::LocalSteps(
        detail::deal(data, options, schedule_, {.round_fraction = options.sample_fraction}));
  }

  S schedule_;
};

}  // namespace hades
