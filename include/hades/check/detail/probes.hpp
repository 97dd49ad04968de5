// The weights at which check_problem tries a problem's decoders.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <hades/check/options.hpp>
#include <hades/core/error.hpp>
#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>

namespace hades::detail {

/// Weights to decode at, and their description in a message.
struct Probe {
  std::vector<double> weights;
  std::string name;
  bool is_zero = false;
};

inline void impose_signs(std::span<const Sign> signs, std::vector<double>& weights) {
  require<OptionError>(signs.empty() || signs.size() == weights.size(), "there are ", signs.size(),
                       " sign constraints for ", weights.size(), " weights");
  for (std::size_t index = 0; index < signs.size(); ++index) {
    if (signs[index] != Sign::any) {
      weights[index] = std::copysign(weights[index], signs[index] == Sign::nonnegative ? 1 : -1);
    }
  }
}

/// Zero first. Then, from weights that the loss dwarfs to weights that dwarf it: random ones, their
/// negation, all positive and all negative. Each example has its own.
template <StructuredProblem P>
void for_each_probe(const P& problem, const CheckOptions& options, int example, auto&& visit) {
  std::vector<double> drawn(problem.dimension());
  visit(Probe{drawn, "w = 0", true});
  Random random(options.seed + mix_bits(example));
  for (const double scale : {1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0}) {
    std::ranges::generate(drawn, [&] { return random.uniform(-scale, scale); });
    for (const auto* kind : {"random", "positive"}) {
      for (const double sign : {1, -1}) {
        Probe probe{drawn, concatenate(sign < 0 ? "negated " : "", kind, " weights up to ", scale)};
        view(probe.weights) *= sign;
        impose_signs(options.signs, probe.weights);
        if constexpr (HasConstSigns<P>) {
          impose_signs(problem.signs(), probe.weights);
        }
        visit(probe);
      }
      std::ranges::transform(drawn, drawn.begin(), [](double weight) { return std::abs(weight); });
    }
  }
}

}  // namespace hades::detail
