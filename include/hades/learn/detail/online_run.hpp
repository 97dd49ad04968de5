// One run of an online learner, and the two rules by which one can step.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>
#include <vector>

#include <hades/exec/detail/placement.hpp>
#include <hades/learn/detail/differences.hpp>
#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/sampler.hpp>
#include <hades/learn/online_options.hpp>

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

  static double start_step(Iterate& /*iterate*/) { return 1; }
};

/// How an online learner weighs its steps and averages its iterates.
template <class R>
concept OnlineRule = requires(R rule, Iterate& iterate) {
  { R::averaging } -> std::convertible_to<Averaging>;
  { R::name } -> std::convertible_to<std::string_view>;
  { rule.start_step(iterate) } -> std::same_as<double>;
};

/// Settles what `options` leave open, and ties their checkpoint to this run.
inline const OnlineOptions& prepare_run(const TrainingSet& data, OnlineOptions& options,
                                        std::string_view solver) {
  validate_start(options.start, data.dimension());
  options.checkpoint = options.checkpoint.for_run(data.group(), [&](RunDescription& run) {
    run.text("solver", solver);
    data.describe(run);
    options.describe(run);
    options.validate();
    settle_batch_size(run, options.batch_size, data.size());
  });
  options.batch_size = batch_size_for(options.batch_size, data.size());
  return options;
}

template <OnlineRule Rule>
class OnlineRun {
 public:
  /// All arguments must outlive it.
  OnlineRun(const TrainingSet& data, const Differences& differences, OnlineOptions& options)
      : data_(data),
        differences_(differences),
        options_(prepare_run(data, options, Rule::name)),
        group_(data.group()),
        iterate_(data.dimension(), Rule::averaging, data.signs_with(options.signs)),
        sampler_(data.size(), options.sampling, 1, options.seed ^ mix_bits(group_.share().index)),
        rule_{options.lambda, options.start.empty() ? 0.0 : data.size()},
        batch_(options.batch_size) {
    if (!options.start.empty()) {
      iterate_.assign(options.start);
    }
    if (group_.size() > 1) {
      mixed_average_ = iterate_.average();
    }
  }

  Result solve(const Observer& observer) {
    Monitor monitor(options_.stop, observer, group_);
    monitor.progress.weights = [this] { return average(); };
    const auto state = [this](Archive& archive) {
      archive(iterate_, sampler_, rule_, passes_);
      archive.check(passes_ >= 0, "the number of passes");
      archive.elements(mixed_average_);
    };
    monitor.resume(options_.checkpoint, state);
    for (monitor.advance(passes_); monitor.running(); monitor.advance(passes_)) {
      if (group_.size() > 1) {
        run_pass_and_mix();
      } else {
        run_batch();
        passes_ = sampler_.passes();
      }
    }
    return monitor.finish(differences_.measure(average(), std::nullopt, options_.lambda));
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
        sampler_.next_batch(static_cast<int>(batch_.size()), options_.stop.max_passes);
    const auto find = [&](int slot, int worker) {
      differences_.find(batch[slot], worker, iterate_.weights(), batch_[slot]);
    };
    const auto step = [&](int slot) {
      iterate_.add(batch_[slot], rule_.start_step(iterate_) * differences_.weight_of(batch[slot]));
      iterate_.count_step();
    };
    placement_.run_batch(differences_, static_cast<int>(batch.size()), find, step);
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
    const double share = 1.0 * data_.size() / data_.total();
    std::vector<double> mean(own.size());
    view(mean) = share * own;
    group_.sum(mean);
    return mean;
  }

  const TrainingSet& data_;
  const Differences& differences_;
  const OnlineOptions& options_;
  Group group_;
  Iterate iterate_;
  Sampler sampler_;
  Rule rule_;
  std::vector<SparseVector> batch_;
  Placement placement_;
  double passes_ = 0;
  std::vector<double> mixed_average_;  ///< Empty in a single process.
};

}  // namespace hades::detail
