// The checks of one example. Everything is measured against `loss` and `add_features`, the two
// members that define a problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include <hades/check/detail/probes.hpp>
#include <hades/check/options.hpp>
#include <hades/check/report.hpp>
#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/problem.hpp>

namespace hades::detail {

template <StructuredProblem P>
class ExampleCheck {
 public:
  using Output = OutputOf<P>;

  /// `buffer` has the problem's dimension and holds zeros.
  ExampleCheck(const P& problem, const ExampleOf<P>& example, int index,
               const CheckOptions& options, FeatureBuffer& buffer, CheckReport& report)
      : problem_(problem),
        x_(example.input),
        truth_(example.truth),
        index_(index),
        options_(options),
        buffer_(buffer),
        report_(report) {
    if constexpr (HasConstValidate<P>) {
      problem.validate(x_, truth_);
    }
    add_rival(truth_);
    if (rivals_[0].loss != 0) {
      fault(FaultKind::loss, "loss(truth, truth) is ", rivals_[0].loss, ", expected 0");
    }
  }

  /// Checks the loss and features of `y`, and keeps it for the decoders to beat.
  void add_rival(const Output& y) {
    rivals_.push_back(measure(y));
    check_difference_hook(rivals_.front(), rivals_.back());
    check_difference_hook(rivals_.back(), rivals_[rivals_.size() / 2]);
  }

  /// Every answer of a decoder is a valid output, and so a rival at all other weights.
  void collect_answers(const Probe& probe) {
    auto oracle = make_oracle(problem_);
    Output y{};
    const int levels = bind(oracle, probe);
    for (int level = 0; level < levels; ++level) {
      oracle.decode(level, y);
      add_rival(y);
      oracle_moves_ = oracle_moves_ || !is_like_truth(rivals_.back());
    }
    if constexpr (HasImprove<OracleOf<P>, Output>) {
      y = truth_;
      oracle.improve(y);
      add_rival(y);
    }
    if constexpr (Predictor<P>) {
      add_rival(problem_.predict(probe.weights, x_));
    }
  }

  /// Whether the oracle has ever answered anything but the truth.
  [[nodiscard]] bool oracle_moves() const { return oracle_moves_; }

  /// `oracle` and `y` are reused from example to example, as in a learner.
  void check_decoders(OracleOf<P>& oracle, Output& y, const Probe& probe) {
    const int levels = bind(oracle, probe);
    const Value best = best_value(probe, true);
    check_value_hook(oracle, probe);
    check_improve_hook(oracle, probe);
    Value coarser;
    for (int level = 0; level < levels; ++level) {
      const double excess = oracle.decode(level, y);
      const Rival answer = measure(y);
      const Value found = value_of(answer, probe, true);
      check_decoded_difference(oracle, answer);
      check_answer(found, excess, level == levels - 1, best, probe);
      if (!options_.approximate && exceeds(coarser, found)) {
        fault(FaultKind::nesting, "at ", probe.name, ", level ", level, " finds loss + score ",
              found.value, " but the coarser level ", level - 1, " finds ", coarser.value,
              "; each level must hold the outputs of the one before");
      }
      coarser = found;
    }
    check_fresh_oracle(coarser, probe);
    check_prediction(probe);
  }

  /// `memory` is carried from probe to probe, as from visit to visit.
  void check_warm_start(OracleOf<P>& oracle, auto& memory, int effort, const Probe& probe) {
    Output y{};
    const int levels = static_cast<int>(oracle.bind(probe.weights, x_, truth_, memory, effort));
    const double excess = oracle.decode(levels - 1, y);
    check_answer(value_of(measure(y), probe, true), excess, false, best_value(probe, true), probe);
  }

 private:
  struct Rival {
    Output output;
    double loss;
    SparseVector features;
  };

  struct Value {
    double value = -std::numeric_limits<double>::infinity();
    double size = 0;  ///< The sum of the terms' absolute values, which rounding scales with.
  };

  void fault(FaultKind kind, const auto&... message) { report_.add(kind, index_, message...); }

  int bind(auto& oracle, const Probe& probe) const {
    const int levels = static_cast<int>(oracle.bind(probe.weights, x_, truth_));
    require(levels >= 1, "bind returned ", levels, " levels, expected at least 1");
    return levels;
  }

  /// What `add(sink)` adds; `member` names it in a fault.
  SparseVector collect(std::string_view member, auto&& add) {
    try {
      add(buffer_.sink());
    } catch (const Error& error) {
      fault(FaultKind::features, member, ": ", error.what());
    }
    SparseVector features;
    buffer_.take(features);
    if (!std::isfinite(features.squared_norm())) {
      fault(FaultKind::features, member, " gives a value that is not finite");
    }
    return features;
  }

  Rival measure(const Output& y) {
    const double loss = problem_.loss(truth_, y);
    if (!std::isfinite(loss) || loss < 0) {
      fault(FaultKind::loss, "a loss is ", loss, ", expected a finite number of at least 0");
    }
    return {y, loss,
            collect("add_features", [&](FeatureSink out) { problem_.add_features(x_, y, out); })};
  }

  /// The length of difference - (phi(plus) - phi(minus)), or 0 if it is within the tolerance.
  double mismatch(const SparseVector& difference, const Rival& plus, const Rival& minus) {
    buffer_.sink().add(difference);
    buffer_.sink().scaled(-1).add(plus.features);
    buffer_.sink().add(minus.features);
    SparseVector rest;
    buffer_.take(rest);
    const double length = std::sqrt(rest.squared_norm());
    const double size = std::sqrt(plus.features.squared_norm() + minus.features.squared_norm());
    return length > options_.tolerance * size ? length : 0;
  }

  [[nodiscard]] bool is_like_truth(const Rival& rival) const {
    return rival.loss == rivals_[0].loss && rival.features == rivals_[0].features;
  }

  void check_difference(std::string_view member, const Rival& plus, const Rival& minus,
                        auto&& add) {
    if (const double error = mismatch(collect(member, add), plus, minus); error > 0) {
      fault(FaultKind::feature_difference, member,
            " differs from the difference of two add_features by a vector of length ", error);
    }
  }

  void check_difference_hook(const Rival& plus, const Rival& minus) {
    check_difference("add_feature_difference", plus, minus, [&](FeatureSink out) {
      add_feature_difference(problem_, x_, plus.output, minus.output, out);
    });
  }

  void check_decoded_difference(OracleOf<P>& oracle, const Rival& answer) {
    if constexpr (HasAddDecodedDifference<OracleOf<P>>) {
      check_difference("add_decoded_difference", rivals_[0], answer,
                       [&](FeatureSink out) { oracle.add_decoded_difference(out); });
    }
  }

  static Value value_of(const Rival& rival, const Probe& probe, bool with_loss) {
    const double* const w = probe.weights.data();
    const double loss = with_loss ? rival.loss : 0;
    double size = std::abs(loss);
    rival.features.for_each(
        [&](int start, auto run) {
          size += run.cwiseProduct(ConstVectorView<double>(w + start, run.size())).cwiseAbs().sum();
        },
        [&](int index, double value) { size += std::abs(value * w[index]); });
    return {loss + rival.features.dot(w), size};
  }

  Value best_value(const Probe& probe, bool with_loss) {
    Value best;
    for (const Rival& rival : rivals_) {
      const Value value = value_of(rival, probe, with_loss);
      best = value.value > best.value ? value : best;
    }
    report_.comparisons += std::ssize(rivals_);
    return best;
  }

  [[nodiscard]] bool exceeds(Value first, Value second) const {
    return first.value - second.value > options_.tolerance * (first.size + second.size);
  }

  void check_answer(Value found, double excess, bool must_be_best, Value best, const Probe& probe) {
    if (std::isnan(excess) || excess < 0) {
      fault(FaultKind::oracle, "decode returned an excess of ", excess, ", expected at least 0");
    } else if (must_be_best && (probe.is_zero || !options_.approximate) && exceeds(best, found)) {
      fault(FaultKind::oracle, "at ", probe.name, ", the oracle's answer has loss + score ",
            found.value, " but another output has ", best.value,
            probe.is_zero ? "; does it add the loss?" : "");
    } else if (exceeds(best, {found.value + excess, found.size})) {
      fault(FaultKind::oracle, "at ", probe.name, ", decode claims to be within ", excess,
            " of the best, but another output is better by ", best.value - found.value);
    }
  }

  void check_value_hook(OracleOf<P>& oracle, const Probe& probe) {
    if constexpr (HasValue<OracleOf<P>, Output>) {
      const double largest_loss = std::ranges::max_element(rivals_, {}, &Rival::loss)->loss;
      for (const Rival& rival : rivals_) {
        const Value slow = value_of(rival, probe, true);
        const double fast = oracle.value(rival.output);
        if (!(std::abs(fast - slow.value) <= options_.tolerance * (slow.size + largest_loss))) {
          fault(FaultKind::value, "at ", probe.name, ", value(y) is ", fast,
                " but loss + score is ", slow.value);
        }
      }
    }
  }

  /// Starts from some evenly spaced rivals. As in a learner, no decoding comes first.
  void check_improve_hook(OracleOf<P>& oracle, const Probe& probe) {
    if constexpr (HasImprove<OracleOf<P>, Output>) {
      constexpr std::size_t most_starts = 64;
      for (std::size_t index = 0; index < rivals_.size();
           index += 1 + rivals_.size() / most_starts) {
        Output y = rivals_[index].output;
        oracle.improve(y);
        const Value before = value_of(rivals_[index], probe, true);
        const Value after = value_of(measure(y), probe, true);
        ++report_.comparisons;
        if (exceeds(before, after)) {
          fault(FaultKind::improvement, "at ", probe.name,
                ", improve lowers an output's loss + score from ", before.value, " to ",
                after.value);
        }
      }
    }
  }

  void check_fresh_oracle(Value reused, const Probe& probe) {
    auto oracle = make_oracle(problem_);
    Output y{};
    const int levels = bind(oracle, probe);
    for (int level = 0; level < levels; ++level) {
      oracle.decode(level, y);
    }
    const Value fresh = value_of(measure(y), probe, true);
    if (exceeds(fresh, reused) || exceeds(reused, fresh)) {
      fault(FaultKind::stale_state, "at ", probe.name, ", a fresh oracle finds loss + score ",
            fresh.value, " but one that has been used finds ", reused.value);
    }
  }

  void check_prediction(const Probe& probe) {
    if constexpr (Predictor<P>) {
      const Value found = value_of(measure(problem_.predict(probe.weights, x_)), probe, false);
      const Value best = best_value(probe, false);
      if (!options_.approximate && exceeds(best, found)) {
        fault(FaultKind::prediction, "at ", probe.name, ", predict's answer has score ",
              found.value, " but another output has ", best.value);
      }
    }
  }

  const P& problem_;
  const InputOf<P>& x_;
  const Output& truth_;
  int index_;
  const CheckOptions& options_;
  FeatureBuffer& buffer_;
  CheckReport& report_;
  std::vector<Rival> rivals_;  ///< The truth comes first.
  bool oracle_moves_ = false;
};

}  // namespace hades::detail
