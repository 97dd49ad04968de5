// The two learners that add up feature differences as they meet them: stochastic subgradient
// descent and the averaged structured perceptron. Neither has a lower bound.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hades/exec/placement.hpp>
#include <hades/learn/iterate.hpp>
#include <hades/learn/monitor.hpp>
#include <hades/learn/primal.hpp>
#include <hades/learn/sampler.hpp>

namespace hades {

struct OnlineOptions {
  double lambda = 0.01;  ///< The perceptron uses it only to report the objective.
  Stopping stop{.gap = 0, .max_passes = 20};
  std::uint64_t seed = 0;
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.
  Sampling sampling = Sampling::permuted;
  int batch_size = 16;  ///< Examples decoded at the same weights.

  void validate() const {
    validate_lambda(lambda);
    validate_batch_size(batch_size);
    stop.validate();
    require<OptionError>(
        !stop.wants_gap(),
        "this learner has no lower bound, so it cannot stop at a gap; set the gap to 0");
  }
};

namespace detail {

/// With the rate 1 / (lambda t), the weights after t steps are the sum of the steps' psi over
/// lambda t. Dividing anew takes time in proportion to the dimension, so t here lags by up to 1%.
struct SubgradientRule {
  static constexpr Averaging averaging = Averaging::weighted;

  double lambda = 0;
  double steps = 0;
  double divisor = 1;

  template <StructuredProblem P>
  static void find_difference(Decoder<P>& decoder, Weights w, const ExampleOf<P>& example,
                              SparseVector& psi) {
    decoder.decode(decoder.bind(w, example));
    decoder.take_violation(psi);
  }

  /// Returns the rate of the next step.
  double start_step(Iterate& iterate) {
    if (++steps > 1.01 * divisor) {
      iterate.scale(divisor / steps);
      divisor = steps;
    }
    return 1 / (lambda * divisor);
  }
};

struct PerceptronRule {
  static constexpr Averaging averaging = Averaging::uniform;

  double lambda = 0;

  template <Predictor P>
  static void find_difference(Decoder<P>& decoder, Weights w, const ExampleOf<P>& example,
                              SparseVector& psi) {
    const P& problem = *decoder.problem;
    const OutputOf<P> y = problem.predict(w, example.input);
    if (problem.loss(example.truth, y) > 0) {
      add_feature_difference(problem, example.input, example.truth, y, decoder.buffer.sink());
    }
    decoder.buffer.take(psi);
    require_finite(psi.squared_norm());
  }

  static double start_step(Iterate& /*iterate*/) { return 1; }
};

template <class Rule, StructuredProblem P, Executor E>
Result train_online(const P& problem, Examples<P> examples, const OnlineOptions& options,
                    const E& executor, const Observer& observer) {
  validate_examples(problem, examples, executor);
  Monitor monitor(options.stop, observer);
  Iterate iterate(static_cast<int>(problem.dimension()), Rule::averaging,
                  signs_for(problem, options.signs));
  Sampler sampler(static_cast<int>(examples.size()), options.sampling, 1, options.seed);
  auto decoders = make_decoders(problem, executor.workers(), make_oracle<P>);
  std::vector<SparseVector> differences(options.batch_size);
  Rule rule{options.lambda};
  Placement placement;

  monitor.progress.weights = [&] { return iterate.average(); };
  for (monitor.advance(0); monitor.running(); monitor.advance(sampler.passes())) {
    if (sampler.round_is_over()) {
      sampler.start_round();
    }
    const std::span<const int> batch =
        sampler.next_batch(options.batch_size, options.stop.max_passes);
    const auto find = [&](int slot, int worker) {
      for_example(batch[slot], [&] {
        Rule::find_difference(decoders[worker], iterate.weights(), examples[batch[slot]],
                              differences[slot]);
      });
    };
    const auto step = [&](int slot) {
      iterate.add(differences[slot], rule.start_step(iterate) * examples[batch[slot]].weight);
      iterate.count_step();
    };
    placement.run_batch(executor, static_cast<int>(batch.size()), find, step);
  }
  return monitor.finish(measured_result(problem, examples, iterate.average(), std::nullopt,
                                        options.lambda, executor));
}

}  // namespace detail

/// Minimises the structured SVM's objective by steps of 1 / (lambda t) along lambda w - psi, and
/// returns the weighted average of the iterates.
template <Executor E = Serial>
class Subgradient {
 public:
  explicit Subgradient(OnlineOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return detail::train_online<detail::SubgradientRule>(problem, examples, options_, executor_,
                                                         observer);
  }

 private:
  OnlineOptions options_;
  E executor_;
};

/// Adds phi(x, truth) - phi(x, y) for each prediction y that has a loss, and returns the plain
/// average of the iterates. It minimises no objective.
template <Executor E = Serial>
class Perceptron {
 public:
  explicit Perceptron(OnlineOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <Predictor P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    return detail::train_online<detail::PerceptronRule>(problem, examples, options_, executor_,
                                                        observer);
  }

 private:
  OnlineOptions options_;
  E executor_;
};

}  // namespace hades
