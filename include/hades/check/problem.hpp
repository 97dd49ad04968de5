// Tests a problem's code on its own examples, before a learner is trusted with it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <ranges>
#include <utility>

#include <hades/check/detail/example_check.hpp>
#include <hades/check/detail/probes.hpp>
#include <hades/check/options.hpp>
#include <hades/check/report.hpp>
#include <hades/core/detail/explain.hpp>
#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/problem.hpp>

namespace hades {

/// outputs(x, truth) gives a range of valid outputs for an example: all of them, or a sample.
template <class F, class P>
concept OutputSource = requires(F& outputs, const InputOf<P>& x, const OutputOf<P>& truth) {
  {
    *std::ranges::begin(std::declval<decltype(outputs(x, truth))&>())
  } -> std::convertible_to<OutputOf<P>>;
};

namespace detail {

template <StructuredProblem P>
class ProblemCheck {
 public:
  ProblemCheck(const P& problem, const CheckOptions& options)
      : problem_(problem),
        options_(options),
        buffer_(static_cast<int>(problem.dimension())),
        oracle_(make_oracle(problem)) {}

  /// `outputs` is nullptr if the user has none to offer.
  CheckReport run(Examples<P> examples, auto& outputs) {
    const std::int64_t count = std::ssize(examples);
    for (int index = 0; index < count; ++index) {
      try {
        ExampleCheck<P> check(problem_, examples[index], index, options_, buffer_, report_);
        if (index * std::int64_t{options_.decoded_examples} % count < options_.decoded_examples) {
          if constexpr (OutputSource<decltype(outputs), P>) {
            for (const auto& y : outputs(examples[index].input, examples[index].truth)) {
              check.add_rival(y);
            }
          }
          check_decoders(check, index);
        }
      } catch (const OptionError&) {
        throw;
      } catch (const std::exception& error) {
        report_.add(FaultKind::exception, index, error.what());
        buffer_ = FeatureBuffer(static_cast<int>(problem_.dimension()));
      }
    }
    if (!OutputSource<decltype(outputs), P> && !oracle_moves_ && report_.passed()) {
      report_.add(FaultKind::oracle, 0, "the oracle returned the truth at all weights, even at 0");
    }
    return report_;
  }

 private:
  void check_decoders(ExampleCheck<P>& check, int example) {
    const auto at_each_probe = [&](auto&& visit) {
      for_each_probe(problem_, options_, example, visit);
    };
    at_each_probe([&](const Probe& probe) { check.collect_answers(probe); });
    oracle_moves_ = oracle_moves_ || check.oracle_moves();
    at_each_probe([&](const Probe& probe) { check.check_decoders(oracle_, output_, probe); });
    if constexpr (HasMemory<OracleOf<P>, InputOf<P>, OutputOf<P>>) {
      typename OracleOf<P>::Memory memory{};
      int visit = 0;
      at_each_probe(
          [&](const Probe& probe) { check.check_warm_start(oracle_, memory, visit++ % 3, probe); });
    }
  }

  const P& problem_;
  const CheckOptions& options_;
  FeatureBuffer buffer_;
  OracleOf<P> oracle_;
  OutputOf<P> output_{};
  bool oracle_moves_ = false;
  CheckReport report_;
};

template <StructuredProblem P>
[[nodiscard]] CheckReport run_checks(const P& problem, Examples<P> examples, auto& outputs,
                                     const CheckOptions& options) {
  static_assert(hooks_are_callable<P>());
  require<OptionError>(!examples.empty() && options.decoded_examples >= 1,
                       "there are no examples to check");
  require<OptionError>(options.tolerance >= 0 && options.tolerance < 1, "the tolerance is ",
                       options.tolerance, ", expected at least 0 and below 1");
  require(problem.dimension() >= 0, "the problem's dimension is ", problem.dimension());
  return ProblemCheck<P>(problem, options).run(examples, outputs);
}

}  // namespace detail

/// Checks that the loss is zero at the truth and never negative; that features are in range and
/// finite; that each speed hook agrees with `loss` and `add_features`; that levels nest; and that,
/// at weights of both signs and many sizes, no output beats the oracle or `predict`.
///
/// The outputs that they must beat are those of `outputs`, and their own answers at other weights.
template <StructuredProblem P, OutputSource<P> F>
[[nodiscard]] CheckReport check_problem(const P& problem, Examples<P> examples, F&& outputs,
                                        const CheckOptions& options = {}) {
  return detail::run_checks(problem, examples, outputs, options);
}

/// The same with the decoders' own answers alone. It cannot find an output that they never give.
template <StructuredProblem P>
[[nodiscard]] CheckReport check_problem(const P& problem, Examples<P> examples,
                                        const CheckOptions& options = {}) {
  const std::nullptr_t no_outputs = nullptr;
  return detail::run_checks(problem, examples, no_outputs, options);
}

template <class P>
  requires(!StructuredProblem<P>)
CheckReport check_problem(const P& /*problem*/, const auto&... /*rest*/) {
  detail::explain_problem<P>();
  return {};
}

}  // namespace hades
