// One run of an online learner, and the two rules by which one can step.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include <hades/exec/detail/placement.hpp>
#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/resume/data_identity.hpp>
#include <hades/learn/detail/sampler.hpp>
#include <hades/learn/online_options.hpp>
#include <hades/learn/svm_objective.hpp>

namespace hades::detail {

/// With the rate 1 / (lambda t), the weights after t steps are the sum of the steps' psi over
/// lambda t. Dividing anew takes time in proportion to the dimension, so t here lags: by 1%,
/// or by as many steps as outweigh that time, but never by more than half.
struct SubgradientRule {
  static constexpr Averaging averaging = Averaging::weighted;
  static constexpr std::string_view name = "subgradient";

  double lambda = 0;
  double steps = 0;  ///< Starting weights count as a pass of steps, or the first would erase them.
  double divisor = std::max(1.0, steps);

  template <StructuredProblem P>
  static void find_difference(Decoder<P>& decoder, Weights w, const ExampleOf<P>& example,
                              SparseVector& psi) {
    decoder.decode(decoder.bind(w, example));
    decoder.take_violation(psi);
  }

  /// Returns the rate of the next step.
  double start_step(Iterate& iterate) {
    constexpr double weights_per_step = 500;
    const double lag =
        std::clamp(iterate.weights().size() / weights_per_step, divisor / 100, divisor);
    if (++steps > divisor + lag) {
      iterate.scale(divisor / steps);
      divisor = steps;
    }
    return 1 / (lambda * divisor);
  }

  void visit_state(Archive& archive) {
    archive(lambda, steps, divisor);
    archive.check(lambda > 0 && steps >= 0 && divisor >= 1, "the learning rate");
  }
};

struct PerceptronRule {
  static constexpr Averaging averaging = Averaging::uniform;
  static constexpr std::string_view name = "perceptron";

  PerceptronRule(double /*lambda*/, double /*steps*/) {}

  template <Predictor P>
  static void find_difference(Decoder<P>& decoder, Weights w, const ExampleOf<P>& example,
                              SparseVector& psi) {
    const P& problem = *decoder.problem;
    const OutputOf<P> y = problem.predict(w, example.input);
    if (problem.loss(example.truth, y) > 0) {
      add_feature_difference(problem, example.input, example.truth, y,
                             decoder.buffer.compact_sink());
    }
    decoder.buffer.take(psi);
    require_finite(psi.squared_norm());
  }

  static double start_step(Iterate& /*iterate*/) { return 1; }
};

template <class Rule, StructuredProblem P, Executor E>
class OnlineRun {
 public:
  OnlineRun(const P& problem, Examples<P> examples, const OnlineOptions& options, const E& executor)
      : problem_(problem),
        examples_(examples),
        options_(options),
        executor_(executor),
        group_(group_of(executor)),
        iterate_(static_cast<int>(problem.dimension()), Rule::averaging,
                 signs_for(problem, options.signs)),
        sampler_(static_cast<int>(examples.size()), options.sampling, 1,
                 options.seed ^ mix_bits(group_.share().index)),
        rule_{options.lambda, options.start.empty() ? 0.0 : std::ssize(examples)},
        decoders_(make_decoders(problem, executor.workers(), make_oracle<P>)),
        differences_(options.batch_size) {
    validate_start(options.start, static_cast<int>(problem.dimension()));
    if (!options.start.empty()) {
      iterate_.assign(options.start);
    }
    if (group_.size() > 1) {
      mixed_average_ = iterate_.average();
    }
  }

  Result solve(const Observer& observer) {
    const Checkpoint checkpoint = tied_to_run(options_.checkpoint, options_.settings(Rule::name),
                                              problem_, examples_, executor_);
    Monitor monitor(options_.stop, observer, group_);
    monitor.progress.weights = [this] { return average(); };
    monitor.resume(checkpoint, [this](Archive& archive) {
      archive(iterate_, sampler_, rule_, passes_);
      archive.check(passes_ >= 0, "the number of passes");
      archive.elements(mixed_average_);
    });
    for (monitor.advance(passes_); monitor.running(); monitor.advance(passes_)) {
      if (group_.size() > 1) {
        run_pass_and_mix();
      } else {
        run_batch();
        passes_ = sampler_.passes();
      }
    }
    return monitor.finish(
        measured_result(problem_, examples_, average(), std::nullopt, options_.lambda, executor_));
  }

 private:
  [[nodiscard]] std::vector<double> average() const {
    return group_.size() > 1 ? mixed_average_ : iterate_.average();
  }

  void run_batch() {
    if (sampler_.round_is_over()) {
      sampler_.start_round();
    }
    const std::span<const int> batch =
        sampler_.next_batch(static_cast<int>(differences_.size()), options_.stop.max_passes);
    const auto find = [&](int slot, int worker) {
      for_example(group_.share().number(batch[slot]), [&] {
        Rule::find_difference(decoders_[worker], iterate_.weights(), examples_[batch[slot]],
                              differences_[slot]);
      });
    };
    const auto step = [&](int slot) {
      iterate_.add(differences_[slot], rule_.start_step(iterate_) * examples_[batch[slot]].weight);
      iterate_.count_step();
    };
    placement_.run_batch(executor_, static_cast<int>(batch.size()), find, step);
  }

  void run_pass_and_mix() {
    passes_ = std::min(std::floor(passes_) + 1, options_.stop.max_passes);
    while (!sampler_.has_reached(passes_)) {
      run_batch();
    }
    mixed_average_ = mean_over_ranks(iterate_.average());
    iterate_.assign(mean_over_ranks(iterate_.unprojected()));
  }

  /// Each rank counts by its number of examples.
  [[nodiscard]] std::vector<double> mean_over_ranks(Weights own) const {
    const double share = 1.0 * examples_.size() / count_examples(group_, examples_.size());
    std::vector<double> mean(own.size());
    view(mean) = share * own;
    group_.sum(mean);
    return mean;
  }

  const P& problem_;
  Examples<P> examples_;
  const OnlineOptions& options_;
  const E& executor_;
  Group group_;
  Iterate iterate_;
  Sampler sampler_;
  Rule rule_;
  std::vector<Decoder<P>> decoders_;
  std::vector<SparseVector> differences_;
  Placement placement_;
  double passes_ = 0;
  std::vector<double> mixed_average_;  ///< Empty in a single process.
};

template <class Rule, StructuredProblem P, Executor E>
Result train_online(const P& problem, Examples<P> examples, const OnlineOptions& given,
                    const E& executor, const Observer& observer) {
  return group_of(executor).together([&] {
    validate_examples(problem, examples, executor);
    OnlineOptions options = options_for_run(given, group_of(executor));
    options.batch_size = batch_size_for(options.batch_size, std::ssize(examples));
    return OnlineRun<Rule, P, E>(problem, examples, options, executor).solve(observer);
  });
}

}  // namespace hades::detail
