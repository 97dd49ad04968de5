// Settles what a run of BCFW leaves open, and ties its checkpoint to it.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include <hades/learn/detail/bcfw/dealing.hpp>

namespace hades::detail {

/// `describe_solver` tells the checkpoint of the solver and its schedule. The run goes along
/// `lambdas`, and `options` must outlive the result.
[[nodiscard]] inline Effort settle(const TrainingSet& data, BcfwOptions& options,
                                   std::span<const double> lambdas, Circumstances given,
                                   FunctionRef<void(RunDescription&)> describe_solver) {
  require<OptionError>(!lambdas.empty(), "there is no lambda to train with");
  options.lambda = 0;
  for (const double lambda : lambdas) {
    validate_lambda(lambda);
    options.lambda = std::max(options.lambda, lambda);
  }
  Effort effort(std::move(given), options);
  const auto settle_batch_size = [&] {
    options.batch_size = options.batch_size > 0 ? options.batch_size : effort.usual_batch_size();
  };
  options.checkpoint = options.checkpoint.for_run(data.group(), [&](RunDescription& run) {
    describe_solver(run);
    data.describe(run);
    options.describe(run, lambdas);
    options.validate();
    settle_batch_size();
    run.tuning("batch size", options.batch_size, 0);
  });
  settle_batch_size();
  if (effort.settles_working_sets()) {
    options.averaging = Averaging::none;
  }
  return effort;
}

template <StructuredProblem P, Executor E, Schedule S>
[[nodiscard]] Circumstances circumstances_of(const TrainingSetOf<P, E>& data,
                                             const BcfwOptions& options, const S& schedule) {
  return {.prices = survey_prices(data, options.warm_decoding),
          .examples = data.total(),
          .level_choice = level_choice_of(schedule),
          .has_value = RatesOutputs<P>,
          .has_improve = Decoder<P>::can_improve,
          .has_memory = HasMemory<OracleOf<P>, InputOf<P>, OutputOf<P>>};
}

template <Schedule S>
void describe_schedule(RunDescription& run, const S& schedule) {
  run.text("schedule", schedule_name(schedule));
  // This tells unnamed schedules apart, and a parsed one from its type.
  run.size_of("schedule state of size", [](Archive& archive) {
    typename SharingForm<S>::Shared shared{};
    typename S::State state{};
    archive(shared, state);
  });
}

}  // namespace hades::detail
