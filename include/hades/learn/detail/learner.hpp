// What every learner is made of: its options, its executor, and the way into a run.
#pragma once

#include <utility>

#include <hades/core/detail/explain.hpp>
#include <hades/core/observer.hpp>
#include <hades/exec/serial.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

template <class Options, Executor E>
class Learner {
 public:
  /// The overload for a type that is no problem, which says what it lacks.
  template <class P>
    requires(!StructuredProblem<P>)
  Result train(const P& /*problem*/, const auto&... /*rest*/) const {
    explain_problem<P>();
    return {};
  }

  [[nodiscard]] const E& executor() const { return executor_; }

 protected:
  Learner(Options options, E executor)
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  [[nodiscard]] const Options& options() const { return options_; }

  /// Returns run(the checked training set, a copy of the options). An error on one rank reaches
  /// all.
  template <StructuredProblem P>
  auto start(const P& problem, Examples<P> examples, const auto& run) const {
    const auto checked_run = [&] {
      Options options = options_;
      return run(TrainingSetOf<P, E>(problem, examples, executor_), options);
    };
    if constexpr (HasGroup<E>) {
      return executor_.group().together(checked_run);
    } else {
      return checked_run();
    }
  }

 private:
  Options options_;
  E executor_;
};

}  // namespace hades::detail
