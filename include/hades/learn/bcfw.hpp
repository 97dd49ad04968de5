// Block-coordinate Frank-Wolfe with hierarchical decoding: the default learner.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/detail/explain.hpp>
#include <hades/exec/serial.hpp>
#include <hades/learn/detail/bcfw/local_steps.hpp>
#include <hades/learn/detail/bcfw/run.hpp>
#include <hades/schedule/adaptive.hpp>
#include <hades/schedule/composed.hpp>
#include <hades/schedule/thesis.hpp>

namespace hades {

/// Minimises lambda/2 |w|^2 + 1/M sum_m weight_m max_y [loss(truth_m, y) - <w, psi_m(y)>], where
/// psi_m(y) = phi(x_m, truth_m) - phi(x_m, y), by raising the dual one example at a time.
///
/// A solver holds no state: every call starts afresh or from its checkpoint, and calls may overlap.
template <Schedule S = Adaptive, Executor E = Serial>
class Bcfw {
 public:
  explicit Bcfw(BcfwOptions options = {}, S schedule = {}, E executor = E())
      : options_(std::move(options)),
        schedule_(std::move(schedule)),
        executor_(std::move(executor)) {
    options_.validate();
    detail::validate_schedule(schedule_);
    require<OptionError>(detail::group_of(executor_).size() == 1,
                         "Bcfw runs in one process; CoDBcfw is its form for several ranks");
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return std::move(train_path(problem, examples, {options_.lambda}, observer).front());
  }

  template <class P>
    requires(!StructuredProblem<P>)
  Result train(const P& /*problem*/, const auto&... /*rest*/) const {
    detail::explain_problem<P>();
    return {};
  }

  /// One result for each of `lambdas`, in their order, in place of `options.lambda`. They are
  /// solved from the largest down, each from the dual state that the one before left.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    const BcfwOptions options =
        detail::bcfw_options_for_run(options_, "bcfw", schedule_, Group(), examples.size());
    const auto make_steps = [&]<class Block>(std::type_identity<Block>) {
      return detail::LocalSteps<P, S, E, Block>(problem, examples, options, schedule_, executor_);
    };
    return detail::solve_bcfw(problem, examples, options, lambdas, executor_, observer, make_steps);
  }

  [[nodiscard]] const E& executor() const { return executor_; }

 private:
  BcfwOptions options_;
  S schedule_;
  E executor_;
};

}  // namespace hades
