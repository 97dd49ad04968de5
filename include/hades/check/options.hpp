// The options of check_problem.
#pragma once

#include <cstdint>
#include <vector>

#include <hades/core/weights.hpp>

namespace hades {

struct CheckOptions {
  int decoded_examples = 10;  ///< Spread over the data. Truths are checked on all examples.
  double tolerance = 1e-5;    ///< Relative to the sizes of the terms; it allows for `float`.
  std::uint64_t seed = 0;
  /// Holds the decoders only to the bounds that they return, and to the largest loss at w = 0.
  bool approximate = false;
  std::vector<Sign> signs{};  ///< Constraints on the weights, besides the problem's own.
};

}  // namespace hades
