// Segmenting a long, noisy signal into states: a problem with a hierarchical oracle and a
// quantizer of its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>
#include <hades/graph/hierarchy.hpp>

namespace tutorial {

inline constexpr int states = 6;
inline constexpr int channels = 8;

using Sample = Eigen::Matrix<double, channels, 1>;
using States = std::vector<int>;

struct Signal {
  std::vector<Sample> running_sums{Sample::Zero()};  ///< Entry t sums the samples before t.
  hades::Hierarchy hierarchy;

  [[nodiscard]] int length() const { return static_cast<int>(running_sums.size()) - 1; }
  [[nodiscard]] Sample sum(int start, int end) const {
    return running_sums[end] - running_sums[start];
  }
};

/// Calls visit(start, end) for each run of equal values.
void for_each_run(std::span<const int> values, auto&& visit) {
  for (auto start = values.begin(); start != values.end();) {
    const auto end = std::find_if(start, values.end(), [&](int value) { return value != *start; });
    visit(static_cast<int>(start - values.begin()), static_cast<int>(end - values.begin()));
    start = end;
  }
}

/// Cuts the signal where its local mean jumps most. Each level keeps the cuts of the one before
/// and has four times as many, so the levels nest.
struct JumpQuantizer {
  int levels = 3;
  int window = 16;

  [[nodiscard]] int level_count(const Signal& /*x*/) const { return levels; }

  void assign(const Signal& x, int level, std::vector<int>& groups) const {
    std::vector<std::pair<double, int>> jumps;
    for (int cut = window; cut + window <= x.length(); ++cut) {
      jumps.emplace_back((x.sum(cut, cut + window) - x.sum(cut - window, cut)).norm(), cut);
    }
    std::ranges::sort(jumps, std::greater{});
    jumps.resize(jumps.size() >> (2 * (levels - level)));

    groups.assign(x.length(), 0);
    for (const auto& [size, cut] : jumps) {
      groups[cut] = 1;
    }
    std::partial_sum(groups.begin(), groups.end(), groups.begin());
  }
};

/// The weights are a filter for each state, then a score for each pair of neighbouring states.
/// The loss is the share of wrong samples.
struct SignalSegmentation {
  using Input = Signal;
  using Output = States;
  class Oracle;

  static constexpr int pair_index(int before, int after) {
    return states * channels + before * states + after;
  }

  [[nodiscard]] int dimension() const { return states * (channels + states); }

  [[nodiscard]] double loss(const States& truth, const States& y) const {
    const int wrong = std::transform_reduce(truth.begin(), truth.end(), y.begin(), 0, std::plus{},
                                            std::not_equal_to{});
    return static_cast<double>(wrong) / truth.size();
  }

  /// Features are means over the signal, to match the loss.
  void add_features(const Signal& x, const States& y, hades::FeatureSink out) const {
    const hades::FeatureSink mean = out.scaled(1.0 / x.length());
    for_each_run(y, [&](int start, int end) {
      mean.add(y[start] * channels, x.sum(start, end));
      mean.add(pair_index(y[start], y[start]), end - start - 1);
      if (start > 0) {
        mean.add(pair_index(y[start - 1], y[start]), 1);
      }
    });
  }

  [[nodiscard]] Oracle make_oracle() const;
  [[nodiscard]] States predict(hades::Weights w, const Signal& x) const;
};

/// On a coarse level all samples of a segment take one state, so Viterbi runs over segments.
class SignalSegmentation::Oracle {
 public:
  int bind(hades::Weights w, const Signal& x, const States& truth) {
    filters_ = w.head<states * channels>().reshaped(channels, states).transpose();
    pairs_ = w.tail<states * states>().reshaped(states, states);
    signal_ = &x;
    truth_ = &truth;
    return x.hierarchy.level_count();
  }

  /// Only the finest level is exact: a coarse one cannot say what it misses.
  double decode(int level, States& y) {
    segments_.clear();
    for_each_run(signal_->hierarchy.groups(level), [&](int start, int end) {
      Scores best = segment_values(start, end);
      if (start > 0) {
        best += (pairs_.rowwise() + segments_.back().best.transpose()).rowwise().maxCoeff();
      }
      segments_.push_back({start, end, best});
    });

    y.resize(signal_->length());
    Scores onward = Scores::Zero();
    for (auto segment = segments_.rbegin(); segment != segments_.rend(); ++segment) {
      int state = 0;
      (segment->best + onward).maxCoeff(&state);
      std::fill(y.begin() + segment->start, y.begin() + segment->end, state);
      onward = pairs_.row(state);
    }
    return level == signal_->hierarchy.finest() ? 0 : hades::unknown_excess;
  }

  /// Multiply-adds: a few for each sample, and a filter bank and a Viterbi step for each segment.
  [[nodiscard]] double cost(int level) const {
    return 8.0 * signal_->length() + dimension * signal_->hierarchy.group_count(level);
  }

 private:
  using Scores = Eigen::Matrix<double, states, 1>;
  static constexpr double dimension = states * (channels + states);

  struct Segment {
    int start;
    int end;
    Scores best;  ///< The best value up to here, for each state of this segment.
  };

  /// What each state gains on one segment: its filter, the pairs inside, and the loss, less a
  /// constant. An empty truth adds no loss.
  [[nodiscard]] Scores segment_values(int start, int end) const {
    Scores values = filters_ * signal_->sum(start, end) + (end - start - 1) * pairs_.diagonal();
    if (!truth_->empty()) {
      for_each_run(std::span(*truth_).subspan(start, end - start),
                   [&](int first, int last) { values[(*truth_)[start + first]] -= last - first; });
    }
    return values;
  }

  Eigen::Matrix<double, states, channels> filters_;
  Eigen::Matrix<double, states, states> pairs_;  ///< (after, before)
  const Signal* signal_ = nullptr;
  const States* truth_ = nullptr;
  std::vector<Segment> segments_;
};

inline SignalSegmentation::Oracle SignalSegmentation::make_oracle() const {
  return {};
}

inline States SignalSegmentation::predict(hades::Weights w, const Signal& x) const {
  const States no_truth;
  States y;
  Oracle oracle;
  oracle.decode(oracle.bind(w, x, no_truth) - 1, y);
  return y;
}

/// Signals that stay in a state for about 200 samples. A state adds 1 to one channel, under noise
/// of deviation 1, so a sample alone gives its state away less than half the time.
[[nodiscard]] inline std::vector<hades::ExampleOf<SignalSegmentation>> make_signals(
    int count, int length, std::uint64_t seed) {
  hades::Random random(seed);
  std::vector<hades::ExampleOf<SignalSegmentation>> examples(count);
  for (auto& [x, truth, weight] : examples) {
    int state = random.below(states);
    for (int time = 0; time < length; ++time) {
      state = random.below(200) == 0 ? random.below(states) : state;
      Sample sample = Sample::Unit(state);
      for (double& value : sample) {
        value += random.normal();
      }
      sample += x.running_sums.back();
      x.running_sums.push_back(sample);
      truth.push_back(state);
    }
    x.hierarchy = hades::make_hierarchy(JumpQuantizer{}, x, length);
  }
  return examples;
}

/// The share of samples that `w` labels correctly.
[[nodiscard]] inline double accuracy(hades::Weights w,
                                     hades::Examples<SignalSegmentation> examples) {
  const SignalSegmentation problem;
  double error = 0;
  for (const auto& [x, truth, weight] : examples) {
    error += problem.loss(truth, problem.predict(w, x));
  }
  return 1 - error / examples.size();
}

}  // namespace tutorial
