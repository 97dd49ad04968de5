// The options of likelihood training.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/options.hpp>

namespace hades {

/// None depends on the machine: the same options give the same bits on any number of threads.
struct LbfgsOptions {
  double lambda = 0.01;
  double l1 = 0;  ///< The factor of |w|_1, which makes weights exactly zero.
  Stopping stop{.gap = 1e-4};
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.

  std::vector<double> start{};  ///< The first weights tried; empty means zero.
  int frozen = 0;  ///< So many leading weights keep their start. The optimum is that of the rest.

  int history = 12;          ///< The steps remembered, at 8 bytes per weight each.
  int shards = 16;           ///< The most threads that can help a rank.
  bool precondition = true;  ///< By the Hessian's diagonal and the features' correlation.

  Checkpoint checkpoint{};

  /// Tells a checkpoint all that decides the steps of a run, and takes its tuning options.
  void describe(detail::RunDescription& run) {
    run.numbers("lambda", {&lambda, 1});
    run.numbers("l1", {&l1, 1});
    run.count("frozen weights", frozen);
    run.digest("sign constraints", std::as_bytes(std::span(signs)));
    run.digest("starting weights", std::as_bytes(std::span(start)));
    const LbfgsOptions usual;
    run.tuning("history", history, usual.history);
    run.tuning("shards", shards, usual.shards);
    run.tuning("preconditioning", precondition, usual.precondition);
  }

  void validate() const {
    detail::validate_lambda(lambda);
    stop.validate();
    require<OptionError>(l1 >= 0 && std::isfinite(l1), "l1 must be at least 0, not ", l1);
    require<OptionError>(history >= 1 && history <= 1000,
                         "the history must be from 1 to 1000, not ", history);
    require<OptionError>(shards >= 1, "the number of shards must be at least 1, not ", shards);
  }
};

}  // namespace hades
