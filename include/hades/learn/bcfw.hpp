// Block-coordinate Frank-Wolfe with hierarchical decoding: the default learner.
#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/learn/detail/bcfw/handover.hpp>
#include <hades/learn/detail/bcfw/local_steps.hpp>
#include <hades/learn/detail/bcfw/preparation.hpp>
#include <hades/learn/detail/bcfw/run.hpp>
#include <hades/learn/detail/learner.hpp>
#include <hades/learn/working_sets.hpp>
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
      const detail::Effort effort = settle(data, options, {&lambda, 1});
      detail::LocalSteps steps(deal(data, options, effort, schedule_, dealing(options)), effort);
      return detail::BcfwRun(data, options, effort, steps).solve(observer, options.checkpoint);
    });
  }

  /// Starts from the working sets in `kept`, if it has any, and leaves this run's in their place.
  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples, WorkingSets<P>& kept,
                             const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, BcfwOptions& options) {
      const double lambda = options.lambda;
      const detail::Effort effort = settle(data, options, {&lambda, 1});
      const auto run_with = [&]<class Block>(std::type_identity<Block> /*form*/) {
        auto sets = detail::deal<Block>(data, options, effort, schedule_, dealing(options));
        auto& set = static_cast<detail::ExampleSetOf<P, S, E, Block>&>(*sets[0]);
        detail::LocalSteps steps(std::move(sets), effort);
        detail::BcfwRun run(data, options, effort, steps);
        if (!kept.sets.empty()) {
          detail::validate_lambda(kept.lambda);
          detail::validate_weights(kept.weights, data.dimension());
          run.start_from(kept.weights,
                         [&](detail::DualPoint& point) { take_over(kept, set, point); });
        }
        Result result = run.solve(observer, options.checkpoint);
        kept = hand_over(set, result.weights, lambda);
        return result;
      };
      return detail::with_block_type<P>(effort.keeps_features(), run_with);
    });
  }

  /// One result for each of `lambdas`, in their order, in place of `options.lambda`. They are
  /// solved from the largest down, each from the dual state that the one before left.
  template <StructuredProblem P>
  [[nodiscard]] std::vector<Result> train_path(const P& problem, Examples<P> examples,
                                               const std::vector<double>& lambdas,
                                               const Observer& observer = {}) const {
    return this->start(problem, examples, [&](const auto& data, BcfwOptions& options) {
      const detail::Effort effort = settle(data, options, lambdas);
      detail::LocalSteps steps(deal(data, options, effort, schedule_, dealing(options)), effort);
      return detail::BcfwRun(data, options, effort, steps).solve_path(lambdas, observer);
    });
  }

 private:
  template <StructuredProblem P>
  detail::Effort settle(const detail::TrainingSetOf<P, E>& data, BcfwOptions& options,
                        std::span<const double> lambdas) const {
    return detail::settle(data, options, lambdas, circumstances_of(data, options, schedule_),
                          [&](detail::RunDescription& run) {
                            run.text("solver", "bcfw");
                            describe_schedule(run, schedule_);
                          });
  }

  static detail::Dealing dealing(const BcfwOptions& options) {
    return {.round_fraction = options.sample_fraction};
  }

  S schedule_;
};

}  // namespace hades
