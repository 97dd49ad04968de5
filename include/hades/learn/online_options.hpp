// The options of the subgradient method and the perceptron.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <hades/core/detail/digest.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/detail/resume/tuning.hpp>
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

  static void for_each_tuning_option(auto&& visit) {
    visit("sampling", &OnlineOptions::sampling);
    visit("batch size", &OnlineOptions::batch_size);
  }

  /// All that decides the steps of a run.
  [[nodiscard]] Settings settings(std::string_view solver) const {
    return detail::with_tuning({{"solver", solver},
                                {"lambda", lambda},
                                {"seed", seed},
                                detail::digest_setting("sign constraints", signs),
                                detail::digest_setting("starting weights", start)},
                               *this);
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
