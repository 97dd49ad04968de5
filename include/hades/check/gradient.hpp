// Checks a likelihood's gradient against finite differences of its value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <vector>

#include <hades/check/report.hpp>
#include <hades/core/probabilistic.hpp>
#include <hades/core/random.hpp>

namespace hades {

struct GradientCheckOptions {
  int examples = 5;         ///< So many of the first examples are checked.
  int weights = 100;        ///< Per example, of the weights with a derivative and of the others.
  double spread = 0.3;      ///< The standard deviation of the random point.
  double step = 1e-3;       ///< Large enough for scores in single precision.
  double tolerance = 1e-3;  ///< Of a derivative's error, relative to 1 + its size.
  std::uint64_t seed = 0;
};

namespace detail {

/// Up to `count` indices whose value is zero and as many whose value is not.
[[nodiscard]] inline std::vector<int> indices_of_both_kinds(const std::vector<double>& values,
                                                            int count, Random& random) {
  std::vector<int> chosen;
  for (const bool zero : {false, true}) {
    std::vector<int> indices;
    for (int index = 0; index < std::ssize(values); ++index) {
      if ((values[index] == 0) == zero) {
        indices.push_back(index);
      }
    }
    random.shuffle(indices);
    indices.resize(std::min<std::size_t>(indices.size(), count));
    chosen.insert(chosen.end(), indices.begin(), indices.end());
  }
  return chosen;
}

template <Probabilistic P>
void check_example_gradient(const P& problem, const ExampleOf<P>& example, int number,
                            const GradientCheckOptions& options, CheckReport& report) {
  if constexpr (HasConstValidate<P>) {
    problem.validate(example.input, example.truth);
  }
  Random random(options.seed + number);
  std::vector<double> w(problem.dimension());
  std::ranges::generate(w, [&] { return options.spread * random.normal(); });
  auto likelihood = make_likelihood(problem);
  const auto loss = [&](std::vector<double>& sum) {
    likelihood.start(w, sum, Derivative::gradient);
    const LikelihoodTerm term = likelihood.add(example.input, example.truth, 1);
    likelihood.finish();
    return term;
  };
  std::vector<double> gradient(w.size());
  std::vector<double> ignored(w.size());
  const LikelihoodTerm term = loss(gradient);
  if (!std::isfinite(term.loss) || (term.exact && term.loss < -options.tolerance)) {
    report.add(FaultKind::loss, number, "-log p(truth) is ", term.loss,
               ", expected a finite number of at least 0");
  }

  for (const int index : indices_of_both_kinds(gradient, options.weights, random)) {
    const double centre = w[index];
    w[index] = centre + options.step;
    const double above = loss(ignored).loss;
    w[index] = centre - options.step;
    const double difference = (above - loss(ignored).loss) / (2 * options.step);
    w[index] = centre;
    ++report.comparisons;
    const bool agrees =
        std::abs(gradient[index] - difference) <= options.tolerance * (1 + std::abs(difference));
    if (!agrees) {
      report.add(FaultKind::gradient, number, "the derivative by weight ", index, " is ",
                 gradient[index], ", but central differences give ", difference);
    }
  }
}

}  // namespace detail

/// The defaults suit features of about unit size; for larger ones, shrink `spread` and `step`.
template <Probabilistic P>
[[nodiscard]] CheckReport check_gradient(const P& problem, Examples<P> examples,
                                         const GradientCheckOptions& options = {}) {
  require(!examples.empty(), "there are no examples to check");
  require<OptionError>(options.examples > 0 && options.weights > 0 && options.step > 0,
                       "a gradient check needs a positive step and counts");
  CheckReport report;
  for (int number = 0; number < options.examples && number < std::ssize(examples); ++number) {
    try {
      detail::check_example_gradient(problem, examples[number], number, options, report);
    } catch (const std::exception& error) {
      report.add(FaultKind::exception, number, error.what());
    }
  }
  return report;
}

}  // namespace hades
