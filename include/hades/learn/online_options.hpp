// The options of the subgradient method and the perceptron.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/options.hpp>

namespace hades {

struct OnlineOptions {
  double lambda = 0.01;  ///< The perceptron uses it only to report the objective.
  Stopping stop{.gap = 0, .max_passes = 20};
  std::uint64_t seed = 0;
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.
  Sampling sampling = Sampling::permuted;
  int batch_size = 0;  ///< As in BcfwOptions.

  std::vector<double> start{};  ///< The first weights; empty means zero.
  Checkpoint checkpoint{};

  /// Tells a checkpoint all that decides the steps of a run, and takes its tuning options.
  void describe(detail::RunDescription& run) {
    run.numbers("lambda", {&lambda, 1});
    run.count("seed", seed);
    run.digest("sign constraints", std::as_bytes(std::span(signs)));
    run.digest("starting weights", std::as_bytes(std::span(start)));
    const OnlineOptions usual;
    run.tuning("sampling", sampling, usual.sampling);
    run.tuning("batch size", batch_size, usual.batch_size);
  }

  void validate() const {
    detail::validate_lambda(lambda);
    detail::validate_batch_size(batch_size);
    stop.validate();
    require<OptionError>(
        !stop.wants_gap(),
        "this learner has no lower bound, so it cannot stop at a gap; set the gap to 0");
  }
};

}  // namespace hades
