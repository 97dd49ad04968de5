// The options of the cutting-plane method.
#pragma once

#include <span>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/options.hpp>

namespace hades {

struct CuttingPlaneOptions {
  double lambda = 0.01;
  Stopping stop{};
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.
  /// Each plane takes up to a weight vector's memory. Past this many, idle ones are dropped and
  /// light ones merged.
  int max_planes = 200;
  Checkpoint checkpoint{};

  /// Tells a checkpoint all that decides the steps of a run, and takes its tuning options.
  void describe(detail::RunDescription& run) {
    run.numbers("lambda", {&lambda, 1});
    run.digest("sign constraints", std::as_bytes(std::span(signs)));
    run.tuning("planes", max_planes, CuttingPlaneOptions{}.max_planes);
  }

  void validate() const {
    detail::validate_lambda(lambda);
    stop.validate();
    require<OptionError>(max_planes >= 1 && max_planes <= 10000,
                         "the number of planes must be from 1 to 10000, not ", max_planes);
  }
};

}  // namespace hades
