// The options of the cutting-plane method.
#pragma once

#include <vector>

#include <hades/core/detail/digest.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/detail/resume/tuning.hpp>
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

  static void for_each_tuning_option(auto&& visit) {
    visit("planes", &CuttingPlaneOptions::max_planes);
  }

  /// All that decides the steps of a run.
  [[nodiscard]] Settings settings() const {
    return detail::with_tuning({{"solver", "cutting-plane"},
                                {"lambda", lambda},
                                detail::digest_setting("sign constraints", signs)},
                               *this);
  }

  void validate() const {
    detail::validate_lambda(lambda);
    stop.validate();
    require<OptionError>(max_planes >= 1 && max_planes <= 10000,
                         "the number of planes must be from 1 to 10000, not ", max_planes);
  }
};

}  // namespace hades
