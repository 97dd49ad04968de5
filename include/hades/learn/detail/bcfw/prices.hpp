// What the solver's own operations and the oracle's are taken to cost. Work is counted and never
// timed, so that a run is the same on every machine. Its unit is a multiply-add in a vectorised
// loop, about 1/40 ns. A price that is off by a factor of two hardly changes a run's time.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/learn/detail/bcfw/source.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

/// Of drawing an example, finding its state and planning a step, before any feature is read.
inline constexpr double visit_price = 8000;

/// Of one pass over a vector, which is bound by memory. A single entry also needs its index, and
/// a weight from anywhere.
[[nodiscard]] inline double reading_price(const SparseVector& vector) {
  constexpr double per_value = 20;
  constexpr double per_single = 80;
  constexpr double per_run = 300;
  return per_value * vector.size() + per_single * vector.singles.size() +
         per_run * vector.runs.size();
}

/// A step's direction is summed, taken from its buffer, measured, searched along and added.
inline constexpr double readings_per_step = 6;

/// Whether one batch can hold all the examples, so that a pass can be a sweep.
[[nodiscard]] constexpr bool are_few(int examples) {
  return examples < largest_usual_batch;
}

/// Means over a sample of the examples.
struct Prices {
  double features = 0;         ///< Of reading the features of one output.
  double improvement = 0;      ///< Of one `improve`.
  std::vector<double> levels;  ///< Of one decoding, by depth.
  double per_cost = 1;         ///< The multiply-adds in one unit of the oracle's `cost`.

  [[nodiscard]] double finest() const { return levels.front(); }

  /// The work that one visit may put into local searches.
  [[nodiscard]] double search_allowance() const {
    constexpr double visits_per_decoding = 32;
    return finest() / visits_per_decoding;
  }
};

/// The cost of a level of the bound example. Without the oracle's word, a level is taken to be 8
/// times cheaper than the next: halving the resolution saves 2 on a line and 16 in a box search.
template <class Oracle>
[[nodiscard]] double cost_of(Oracle& oracle, int level, int finest) {
  if constexpr (HasCost<Oracle>) {
    const double cost = oracle.cost(level);
    require(cost >= 0 && std::isfinite(cost), "level ", level, " costs ", cost,
            ", expected a finite number of at least 0");
    return cost;
  } else {
    constexpr int doublings_per_level = 3;
    return std::ldexp(1.0, doublings_per_level * (level - finest));
  }
}

/// The cost of one `improve` on the bound example.
template <class Oracle>
[[nodiscard]] double improvement_cost_of(Oracle& oracle, int finest) {
  if constexpr (HasImproveCost<Oracle>) {
    const double cost = oracle.improve_cost();
    require(cost >= 0 && std::isfinite(cost), "improve costs ", cost,
            ", expected a finite number of at least 0");
    return cost;
  } else {
    constexpr double share_of_finest = 1e-3;
    return std::min(share_of_finest * cost_of(oracle, finest, finest), cost_of(oracle, 0, finest));
  }
}

/// The costs of a few evenly spaced examples, a row for each, so that their means do not depend on
/// which rank holds which.
class CostSurvey {
 public:
  static constexpr int most_depths = 32;  ///< Coarser levels are left to the schedules.
  enum Column { features, improvement, level_count, first_level };

  explicit CostSurvey(const TrainingSet& data)
      : data_(data),
        spacing_(1 + (data.total() - 1) / most_examples),
        rows_(1 + (data.total() - 1) / spacing_, first_level + most_depths) {}

  /// Calls fill(place on this rank, row) for the rank's examples that belong to the sample.
  void ask(FunctionRef<void(int, double*)> fill) {
    const Share share = data_.group().share();
    for (int row = 0; row < rows_.rows(); ++row) {
      const int example = row * spacing_;
      if (example % share.count == share.index && example / share.count < data_.size()) {
        for_example(example, [&] { fill(example / share.count, &rows_(row, 0)); });
      }
    }
    data_.group().sum(rows_.values());
  }

  [[nodiscard]] Prices prices(bool costs_are_multiply_adds) const {
    Prices prices{.features = mean(features), .improvement = mean(improvement), .levels = {}};
    for (int depth = 0; depth < std::max(1.0, std::ceil(mean(level_count))); ++depth) {
      prices.levels.push_back(mean(first_level + depth));
    }
    const bool is_believed = costs_are_multiply_adds && !are_few(data_.total());
    const double least = is_believed ? 1 : presumed_decoding() + prices.features;
    prices.per_cost = prices.finest() > 0 ? std::max(1.0, least / prices.finest()) : 1;
    prices.improvement *= prices.per_cost;
    for (double& level : prices.levels) {
      level *= prices.per_cost;
    }
    prices.levels.front() = std::max(least, prices.finest());
    return prices;
  }

 private:
  static constexpr int most_examples = 16;

  /// Costs in another unit give only ratios. A pass is then taken to last at least 25 ms, as it is
  /// with few examples anyway. If it is really shorter, the effort that goes into saving passes is
  /// soon over, too. Beyond some hundred examples this fades, since so many suggest a cheap oracle.
  [[nodiscard]] double presumed_decoding() const {
    constexpr double least_pass = 1e9;
    constexpr double many_examples = 500;
    return least_pass / data_.total() / (1 + data_.total() / many_examples);
  }

  [[nodiscard]] double mean(int column) const {
    double sum = 0;
    for (int row = 0; row < rows_.rows(); ++row) {
      sum += rows_(row, column);
    }
    return sum / rows_.rows();
  }

  const TrainingSet& data_;
  int spacing_;
  Matrix<double> rows_;
};

template <StructuredProblem P, Executor E>
[[nodiscard]] Prices survey_prices(const TrainingSetOf<P, E>& data, bool is_warm) {
  const std::vector<double> zero(data.dimension());
  Decoder<P> decoder(data.problem, make_oracle(data.problem));
  CostSurvey survey(data);
  survey.ask([&](int index, double* row) {
    typename MemoryOf<OracleOf<P>>::Type memory{};
    const int finest = is_warm ? decoder.bind_warm(zero, data.examples[index], memory, 0)
                               : decoder.bind(zero, data.examples[index]);
    decoder.take_features(data.examples[index].truth, decoder.scratch);
    row[CostSurvey::features] = reading_price(decoder.scratch);
    row[CostSurvey::improvement] = improvement_cost_of(decoder.oracle, finest);
    row[CostSurvey::level_count] = std::min(finest + 1, CostSurvey::most_depths);
    for (int depth = 0; depth < CostSurvey::most_depths; ++depth) {
      row[CostSurvey::first_level + depth] =
          cost_of(decoder.oracle, std::max(0, finest - depth), finest);
    }
  });
  return survey.prices(CountsMultiplyAdds<OracleOf<P>>);
}

}  // namespace hades::detail
