// One run of L-BFGS. With an L1 term or sign constraints it is OWL-QN: each step stays inside one
// orthant, on which the objective is smooth.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <hades/core/probabilistic.hpp>
#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/lbfgs/history.hpp>
#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/detail/training_set.hpp>
#include <hades/learn/lbfgs_options.hpp>

namespace hades::detail {

/// Joins the problem's signs to the options', and ties their checkpoint to this run.
inline void prepare_run(const TrainingSet& data, LbfgsOptions& options) {
  validate_start(options.start, data.dimension());
  require<OptionError>(options.frozen >= 0 && options.frozen <= data.dimension(), "cannot freeze ",
                       options.frozen, " of ", data.dimension(), " weights");
  options.signs = data.signs_with(std::move(options.signs));
  if (!options.start.empty()) {
    project(options.start, options.signs);
  }
  options.checkpoint = options.checkpoint.for_run(data.group(), [&](RunDescription& run) {
    run.text("solver", "lbfgs");
    data.describe(run);
    options.describe(run);
    options.validate();
  });
}

/// The history is kept in the type `Stored`.
template <std::floating_point Scalar = double, std::floating_point Stored = float>
class LbfgsRun {
 public:
  using Vector = AlignedVector<Scalar>;
  using Pair = CurvaturePair<Stored>;
  using DataTerm = std::function<LikelihoodTerm(Weights, Derivative, Vector&)>;

  /// The options' start and signs must have one entry per weight, or none.
  LbfgsRun(LbfgsOptions options, DataTerm data_term, IndexRanges ranges,
           Decorrelator<Scalar> decorrelator, Monitor monitor)
      : options_(std::move(options)),
        data_term_(std::move(data_term)),
        ranges_(std::move(ranges)),
        monitor_(std::move(monitor)),
        steepest_(ranges_.size()),
        direction_(ranges_.size()),
        preconditioner_{Vector(ranges_.size(), 1), std::move(decorrelator)} {
    point_.weights.assign(options_.start.begin(), options_.start.end());
    point_.weights.resize(ranges_.size());
    point_.gradient.resize(ranges_.size());
    trial_.weights.resize(ranges_.size());
  }

  Result solve() {
    monitor_.progress.weights = [this] { return weights(); };
    monitor_.progress.dual = [this] { return dual(); };
    const auto state = [this](Archive& archive) { visit_state(archive); };
    monitor_.resume(options_.checkpoint, state);
    if (passes_ == 0) {
      monitor_.advance(0);
      evaluate(point_);
    }
    update_bound();
    while (monitor_.running()) {
      iterate();
    }
    return monitor_.finish({.weights = weights(),
                            .primal = point_.objective,
                            .dual = dual(),
                            .certified = point_.exact,
                            .approximate = !point_.exact});
  }

 private:
  struct Point {
    Vector weights;
    Vector gradient;  ///< Of all but the L1 term.
    double objective = 0;
    bool exact = true;
  };

  /// How far the line search has come.
  struct Search {
    int trials = 0;
    double step = 0;  ///< For the next trial, after the first.
  };

  /// The direction follows from this, so a run resumes even inside a line search.
  void visit_state(Archive& archive) {
    archive.elements(point_.weights);
    archive.elements(point_.gradient);
    archive.elements(preconditioner_.scales);
    archive(point_.objective, point_.exact, trial_.objective, pairs_, bound_, search_.step);
    for (int* count : {&passes_, &iterations_, &next_rescaling_, &search_.trials}) {
      archive.counter(*count);
    }
    const auto fits = [&](const Pair& pair) {
      return std::ssize(pair.step) == ranges_.size() && std::ssize(pair.change) == ranges_.size();
    };
    archive.check(std::ssize(pairs_) <= options_.history && std::ranges::all_of(pairs_, fits),
                  "the history");
  }

  [[nodiscard]] std::vector<double> weights() const {
    return {point_.weights.begin(), point_.weights.end()};
  }

  /// With approximate inference the objective need not be convex, and nothing bounds it.
  [[nodiscard]] std::optional<double> dual() const {
    return point_.exact && passes_ > 0 ? std::optional(bound_) : std::nullopt;
  }

  [[nodiscard]] bool has_orthants() const { return options_.l1 > 0 || !options_.signs.empty(); }

  LikelihoodTerm pass(const Vector& weights, Derivative derivative, Vector& sum) {
    ++passes_;
    return data_term_(Weights(weights.data(), ranges_.size()), derivative, sum);
  }

  void evaluate(Point& point) {
    const LikelihoodTerm term = pass(point.weights, Derivative::gradient, point.gradient);
    point.exact = term.exact;
    point.objective = term.loss + ranges_.sum([&](IndexRange part) {
      const auto w = part(point.weights);
      part(point.gradient) += options_.lambda * w;
      // Zero times NaN or infinity is NaN, so a gradient that is not finite shows in the objective.
      return (options_.lambda / 2 * w.square() + options_.l1 * w.abs() + 0 * part(point.gradient))
          .sum();
    });
    std::fill_n(point.gradient.begin(), options_.frozen, 0.0);
  }

  /// The component of the shortest subgradient, negated.
  [[nodiscard]] double descent_along(int index) const {
    const double weight = point_.weights[index];
    const double gradient = point_.gradient[index];
    const Sign sign = options_.signs.empty() ? Sign::any : options_.signs[index];
    if (index < options_.frozen) {
      return 0;
    }
    if (weight != 0) {
      return -gradient - std::copysign(options_.l1, weight);
    }
    const double up = sign == Sign::nonpositive ? 0 : std::max(0.0, -gradient - options_.l1);
    const double down = sign == Sign::nonnegative ? 0 : std::max(0.0, gradient - options_.l1);
    return up - down;
  }

  /// P is lambda-strongly convex, so P(w) - min P <= |g|^2 / (2 lambda) for any subgradient g.
  void update_bound() {
    const double squared_length = ranges_.sum([&](IndexRange part) {
      part(steepest_) = -part(point_.gradient);
      for (int index = part.start; has_orthants() && index < part.start + part.length; ++index) {
        steepest_[index] = descent_along(index);
      }
      return part(steepest_).square().sum();
    });
    const double bound = point_.objective - squared_length / (2 * options_.lambda);
    if (std::isfinite(bound)) {
      bound_ = point_.exact ? std::max(bound_, bound) : bound;
      // The bound can rest at zero through many useful steps, so this is never called a stall.
      monitor_.progress.primal = point_.objective;
      if (options_.stop.wants_gap() &&
          point_.objective - bound_ <= options_.stop.gap_target(point_.objective)) {
        monitor_.end(Termination::gap_reached);
      }
    } else {
      point_.exact = point_.exact && std::isfinite(point_.objective);
      monitor_.end(Termination::not_finite);
    }
    monitor_.advance(passes_);
  }

  void iterate() {
    if (options_.precondition && iterations_ == next_rescaling_) {
      rescale();
    }
    if (search(choose_direction())) {
      remember_step();
      std::swap(point_, trial_);
      ++iterations_;
      search_ = {};
      update_bound();
    } else if (!pairs_.empty()) {
      pairs_.clear();
      search_ = {};
    } else {
      monitor_.end(std::isfinite(trial_.objective) ? Termination::line_search_failed
                                                   : Termination::not_finite);
    }
  }

  /// The inverse of the Hessian's diagonal overcorrects where features are redundant, as a word's
  /// attributes are, so S S is its square root.
  void rescale() {
    Vector& scales = preconditioner_.scales;
    pass(point_.weights, Derivative::curvature, scales);
    ranges_.for_each([&](IndexRange part) {
      part(scales) = (part(scales).max(0.0) + options_.lambda).sqrt().rsqrt();
    });
    next_rescaling_ = std::max(4, 2 * iterations_);
    monitor_.advance(passes_);
  }

  /// Returns the rate at which the objective falls along the direction.
  double choose_direction() {
    ranges_.for_each([&](IndexRange part) { part(direction_) = part(steepest_); });
    apply_inverse_hessian(pairs_, preconditioner_, ranges_, direction_, trial_.weights);
    return ranges_.sum([&](IndexRange part) {
      for (int index = part.start; has_orthants() && index < part.start + part.length; ++index) {
        const bool leaves_orthant =
            point_.weights[index] == 0 && direction_[index] * steepest_[index] <= 0;
        direction_[index] = leaves_orthant ? 0 : direction_[index];
      }
      return (part(direction_) * part(steepest_)).sum();
    });
  }

  /// Sets the trial's weights. One that would cross zero stops there.
  void move_trial(double step) {
    ranges_.for_each([&](IndexRange part) {
      part(trial_.weights) = part(point_.weights) + step * part(direction_);
      for (int index = part.start; has_orthants() && index < part.start + part.length; ++index) {
        const bool has_kink = options_.l1 > 0 || options_.signs[index] != Sign::any;
        if (has_kink && trial_.weights[index] * point_.weights[index] < 0) {
          trial_.weights[index] = 0;
        }
      }
    });
  }

  /// Backtracks until the objective falls by a share of what the slope promises. Strong convexity
  /// makes <s, y> positive for any step, so no curvature condition is needed.
  bool search(double slope) {
    constexpr int max_trials = 12;
    constexpr double sufficient_share = 1e-4;
    auto& [trials, step] = search_;
    if (trials == 0) {
      // Without a history the scale is unknown, but the objective cannot fall below zero.
      step = pairs_.empty() ? std::abs(point_.objective) / slope : 1;
    }
    while (trials < max_trials && slope > 0 && monitor_.running()) {
      move_trial(step);
      evaluate(trial_);
      const double fall = point_.objective - trial_.objective;
      if (std::isfinite(fall) && fall >= sufficient_share * step * slope) {
        return true;
      }
      const double parabola_minimum = step * slope / (2 * (step * slope - fall));
      step *= std::isfinite(fall) ? std::clamp(parabola_minimum, 0.05, 0.5) : 0.05;
      ++trials;
      monitor_.advance(passes_);
    }
    return false;
  }

  void remember_step() {
    if (std::ssize(pairs_) == options_.history) {
      std::ranges::rotate(pairs_, pairs_.begin() + 1);
    } else {
      pairs_.push_back(
          {AlignedVector<Stored>(ranges_.size()), AlignedVector<Stored>(ranges_.size())});
    }
    Pair& pair = pairs_.back();
    pair.product = ranges_.sum([&](IndexRange part) {
      part(pair.step) = (part(trial_.weights) - part(point_.weights)).template cast<Stored>();
      part(pair.change) = (part(trial_.gradient) - part(point_.gradient)).template cast<Stored>();
      // The search is among the weights that are free to move.
      for (int index = part.start; has_orthants() && index < part.start + part.length; ++index) {
        pair.change[index] = pair.step[index] == 0 ? 0 : pair.change[index];
      }
      return (part(pair.step).template cast<Scalar>() * part(pair.change).template cast<Scalar>())
          .sum();
    });
    if (!std::isfinite(pair.product) || pair.product <= 0) {
      pairs_.pop_back();
    }
  }

  LbfgsOptions options_;
  DataTerm data_term_;
  IndexRanges ranges_;
  Monitor monitor_;

  Point point_;  ///< The best so far.
  Point trial_;
  Search search_;
  Vector steepest_;
  Vector direction_;
  Preconditioner<Scalar> preconditioner_;
  std::vector<Pair> pairs_;
  double bound_ = 0;  ///< The best lower bound so far.
  int passes_ = 0;
  int iterations_ = 0;
  int next_rescaling_ = 0;
};

}  // namespace hades::detail
