// The loss that counts wrong parts, each weighted by its true class.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

struct HammingLoss {
  std::vector<double> class_weights{};  ///< Empty means 1 for each class.
  bool normalized = false;              ///< Divide by the number of parts.

  /// The cost of mislabelling one of `parts` parts, whose true class is `truth`.
  [[nodiscard]] double cost(int truth, int parts) const {
    const double weight = class_weights.empty() ? 1 : class_weights[truth];
    return normalized ? weight / parts : weight;
  }

  void validate(int classes) const {
    require<OptionError>(class_weights.empty() || std::ssize(class_weights) == classes,
                         "there are ", class_weights.size(), " class weights, expected ", classes);
    for (const double weight : class_weights) {
      require<OptionError>(std::isfinite(weight) && weight >= 0, "a class weight is ", weight,
                           ", expected a finite number that is not negative");
    }
  }
};

/// Weights that give each class the same total and the average part a weight of 1. A class that
/// never occurs gets 1.
[[nodiscard]] inline std::vector<double> inverse_frequency_weights(
    std::span<const std::int64_t> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double present = std::ssize(counts) - std::ranges::count(counts, 0);
  std::vector<double> weights;
  for (const std::int64_t count : counts) {
    weights.push_back(count > 0 ? total / (present * count) : 1);
  }
  return weights;
}

}  // namespace hades
