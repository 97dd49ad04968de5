// What a learner asks of a problem. Each member has a concept of its own, so that the compiler's
// message names the one that is missing or has the wrong signature.
#pragma once

#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/feature_sink.hpp>
#include <hades/core/oracle.hpp>
#include <hades/core/weights.hpp>

namespace hades {

template <class P>
using InputOf = typename P::Input;
template <class P>
using OutputOf = typename P::Output;

/// One training pair. Its weight multiplies its term in the objective.
template <class Input, class Output>
struct Example {
  Input input;
  Output truth;
  double weight = 1;
};

template <class P>
using ExampleOf = Example<InputOf<P>, OutputOf<P>>;

/// A view of training examples. A std::vector of them converts to it.
template <class P>
using Examples = std::span<const ExampleOf<P>>;

template <class P>
concept HasInputAndOutput = requires { typename P::Input; } && std::semiregular<typename P::Output>;

/// The number of weights.
template <class P>
concept HasConstDimension = requires(const P& problem) {
  { problem.dimension() } -> std::integral;
};

/// The cost of answering `y`: never negative, and zero at the truth.
template <class P>
concept HasConstLoss = requires(const P& problem, const OutputOf<P>& truth, const OutputOf<P>& y) {
  { problem.loss(truth, y) } -> std::convertible_to<double>;
};

/// Adds the joint feature vector phi(x, y). The score of `y` is <w, phi(x, y)>.
template <class P>
concept HasConstAddFeatures = requires(const P& problem, const InputOf<P>& x, const OutputOf<P>& y,
                                       FeatureSink out) { problem.add_features(x, y, out); };

/// The output with the largest loss + score.
template <class P>
concept HasConstMostViolated =
    requires(const P& problem, Weights w, const InputOf<P>& x, const OutputOf<P>& truth) {
      { problem.most_violated(w, x, truth) } -> std::convertible_to<OutputOf<P>>;
    };

template <class P>
concept HasConstMakeOracle = requires(const P& problem) {
  { problem.make_oracle() } -> HierarchicalOracle<InputOf<P>, OutputOf<P>>;
};

/// A problem is const, holds no data, and is shared by all threads.
template <class P>
concept StructuredProblem =
    HasInputAndOutput<P> && HasConstDimension<P> && HasConstLoss<P> && HasConstAddFeatures<P> &&
    (HasConstMostViolated<P> || HasConstMakeOracle<P>);

/// A problem that also finds the output with the largest score.
template <class P>
concept Predictor =
    StructuredProblem<P> && requires(const P& problem, Weights w, const InputOf<P>& x) {
      { problem.predict(w, x) } -> std::convertible_to<OutputOf<P>>;
    };

/// Optional: adds phi(x, plus) - phi(x, minus), skipping the parts on which the two agree.
template <class P>
concept HasConstAddFeatureDifference = requires(
    const P& problem, const InputOf<P>& x, const OutputOf<P>& plus, const OutputOf<P>& minus,
    FeatureSink out) { problem.add_feature_difference(x, plus, minus, out); };

/// Optional: throws an Error if the example does not suit the problem. Learners call it once per
/// example, before training, and put the example's number in front of the message.
template <class P>
concept HasConstValidate = requires(const P& problem, const InputOf<P>& x,
                                    const OutputOf<P>& truth) { problem.validate(x, truth); };

/// Optional: the sign constraints that the problem's decoder relies on, one per weight, or none.
template <class P>
concept HasConstSigns = requires(const P& problem) {
  { problem.signs() } -> std::convertible_to<std::vector<Sign>>;
};

/// Optional: the oracle that measures the primal, where that is not the one that trains.
template <class P>
concept HasConstMakeEvaluationOracle = requires(const P& problem) {
  { problem.make_evaluation_oracle() } -> HierarchicalOracle<InputOf<P>, OutputOf<P>>;
};

/// Adds phi(x, plus) - phi(x, minus), through the problem's hook if it has one.
template <StructuredProblem P>
void add_feature_difference(const P& problem, const InputOf<P>& x, const OutputOf<P>& plus,
                            const OutputOf<P>& minus, FeatureSink out) {
  if constexpr (HasConstAddFeatureDifference<P>) {
    problem.add_feature_difference(x, plus, minus, out);
  } else {
    static_assert(
        !requires { &P::add_feature_difference; },
        "add_feature_difference must be const and take (x, plus, minus, FeatureSink)");
    problem.add_features(x, plus, out);
    problem.add_features(x, minus, out.scaled(-1));
  }
}

namespace detail {

/// Presents `most_violated` as an oracle with one level. It is exact only if the problem says so
/// with `static constexpr bool exact_oracle = true`.
template <StructuredProblem P>
class OneLevelOracle {
 public:
  explicit OneLevelOracle(const P& problem) : problem_(&problem) {}

  int bind(Weights w, const InputOf<P>& x, const OutputOf<P>& truth) {
    weights_ = w;
    input_ = &x;
    truth_ = &truth;
    return 1;
  }

  double decode(int /*level*/, OutputOf<P>& y) {
    y = problem_->most_violated(weights_, *input_, *truth_);
    if constexpr (requires { problem_->exact_oracle; }) {
      return problem_->exact_oracle ? 0 : unknown_excess;
    }
    return unknown_excess;
  }

 private:
  const P* problem_;
  Weights weights_;
  const InputOf<P>* input_ = nullptr;
  const OutputOf<P>* truth_ = nullptr;
};

}  // namespace detail

/// A fresh oracle for `problem`, which must outlive it.
template <StructuredProblem P>
[[nodiscard]] auto make_oracle(const P& problem) {
  if constexpr (HasConstMakeOracle<P>) {
    return problem.make_oracle();
  } else {
    static_assert(
        !requires { &P::make_oracle; },
        "make_oracle must be const and return a HierarchicalOracle");
    return detail::OneLevelOracle<P>(problem);
  }
}

template <StructuredProblem P>
using OracleOf = decltype(make_oracle(std::declval<const P&>()));

/// A fresh oracle for measuring the primal of `problem`.
template <StructuredProblem P>
[[nodiscard]] auto make_evaluation_oracle(const P& problem) {
  if constexpr (HasConstMakeEvaluationOracle<P>) {
    return problem.make_evaluation_oracle();
  } else {
    return make_oracle(problem);
  }
}

namespace detail {

/// Stops the build if an optional hook exists under its name but cannot be called as documented,
/// which would otherwise fall back to the slow path in silence.
template <StructuredProblem P>
consteval bool hooks_are_callable() {
  using Oracle = OracleOf<P>;
  static_assert(
      HasConstValidate<P> || !requires { &P::validate; },
      "validate must be const and take (x, truth)");
  static_assert(
      HasConstSigns<P> || !requires { &P::signs; },
      "signs must be const and return std::vector<Sign>");
  static_assert(
      HasConstMakeEvaluationOracle<P> || !requires { &P::make_evaluation_oracle; },
      "make_evaluation_oracle must be const and return a HierarchicalOracle");
  static_assert(
      HasValue<Oracle, OutputOf<P>> || !requires { &Oracle::value; },
      "value must take an output and return a double");
  static_assert(
      HasCost<Oracle> || !requires { &Oracle::cost; },
      "cost must take a level and return a number");
  static_assert((HasImprove<Oracle, OutputOf<P>> && !HasImprove<Oracle, const OutputOf<P>>) ||
                    !requires { &Oracle::improve; },
                "improve must take an output by reference, and change it in place");
  static_assert(
      HasImproveCost<Oracle> || !requires { &Oracle::improve_cost; },
      "improve_cost must take nothing and return a number");
  static_assert(
      HasAddDecodedDifference<Oracle> || !requires { &Oracle::add_decoded_difference; },
      "add_decoded_difference must take a FeatureSink");
  static_assert(
      HasMemory<Oracle, InputOf<P>, OutputOf<P>> || !requires { typename Oracle::Memory; },
      "an oracle with a Memory needs bind(w, x, truth, Memory&, int effort)");
  return true;
}

}  // namespace detail

}  // namespace hades
