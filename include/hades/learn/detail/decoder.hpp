// One thread's oracle and buffers, and the hinge of what the oracle decodes.
#pragma once

#include <cmath>
#include <utility>
#include <variant>

#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/detail/fixed_array.hpp>
#include <hades/core/problem.hpp>
#include <hades/learn/detail/simplex_solver.hpp>

namespace hades::detail {

inline void require_finite(double hinge) {
  require(std::isfinite(hinge), "an output's loss + score is ", hinge,
          "; is a feature NaN or infinite?");
}

template <class Oracle>
struct MemoryOf {
  using Type = std::monostate;
};
template <class Oracle>
  requires requires { typename Oracle::Memory; }
struct MemoryOf<Oracle> {
  using Type = typename Oracle::Memory;
};

/// With psi(y) = phi(x, truth) - phi(x, y), the hinge of y is loss(y) - <w, psi(y)>.
/// Aligned so that two threads' workspaces never share a cache line.
template <StructuredProblem P, class Oracle = OracleOf<P>>
struct alignas(128) Decoder {
  static constexpr bool can_improve = HasImprove<Oracle, OutputOf<P>>;

  Decoder(const P& problem, Oracle oracle)
      : problem(&problem),
        oracle(std::move(oracle)),
        buffer(static_cast<int>(problem.dimension())) {}

  /// Enough for all that does not call the oracle.
  void look_at(Weights w, const ExampleOf<P>& shown) {
    weights = w;
    example = &shown;
  }

  /// Returns the finest level. `warm_start` is the oracle's Memory and an effort, or nothing.
  int bind(Weights w, const ExampleOf<P>& bound, auto&&... warm_start) {
    look_at(w, bound);
    const int levels = static_cast<int>(oracle.bind(w, bound.input, bound.truth, warm_start...));
    require(levels >= 1, "the oracle has ", levels, " levels, expected at least 1");
    return levels - 1;
  }

  /// The same for any oracle: one without a Memory starts cold.
  int bind_warm(Weights w, const ExampleOf<P>& bound, typename MemoryOf<Oracle>::Type& memory,
                int effort) {
    if constexpr (HasMemory<Oracle, InputOf<P>, OutputOf<P>>) {
      return bind(w, bound, memory, effort);
    } else {
      return bind(w, bound);
    }
  }

  /// Decodes into `output`, and returns the oracle's bound on what it missed.
  double decode(int level) {
    output_is_decoded = true;
    return oracle.decode(level, output);
  }

  /// Takes `y` as the output, in place of a decoded one.
  void put(const OutputOf<P>& y) {
    output = y;
    output_is_decoded = false;
  }

  void improve()
    requires can_improve
  {
    output_is_decoded = false;
    oracle.improve(output);
  }

  [[nodiscard]] double loss() const { return problem->loss(example->truth, output); }

  /// Adds psi of the output that was just decoded.
  void add_difference(FeatureSink out) {
    if constexpr (HasAddDecodedDifference<Oracle>) {
      if (output_is_decoded) {
        oracle.add_decoded_difference(out);
        return;
      }
    }
    add_feature_difference(*problem, example->input, example->truth, output, out);
  }

  /// Sets `features` to phi(x, y) for the bound example.
  void take_features(const OutputOf<P>& y, SparseVector& features) {
    problem->add_features(example->input, y, buffer.compact_sink());
    buffer.take(features);
  }

  /// The loss + score of any output of the bound example.
  double value(const OutputOf<P>& y) {
    if constexpr (HasValue<Oracle, OutputOf<P>>) {
      return oracle.value(y);
    } else {
      take_features(y, scratch);
      return problem->loss(example->truth, y) + scratch.dot(weights.data());
    }
  }

  /// The hinge of the output that was just decoded.
  double hinge() {
    double hinge = 0;
    if constexpr (HasValue<Oracle, OutputOf<P>>) {
      hinge = value(output) - value(example->truth);
    } else {
      add_difference(buffer.compact_sink());
      buffer.take(scratch);
      hinge = loss() - scratch.dot(weights.data());
    }
    require_finite(hinge);
    return hinge;
  }

  /// Sets `psi` for the output that was just decoded and returns its loss. The truth, with both
  /// zero, stands in for an output that is worse than it.
  double take_violation(SparseVector& psi) {
    add_difference(buffer.compact_sink());
    buffer.take(psi);
    const double output_loss = loss();
    const double hinge = output_loss - psi.dot(weights.data());
    require_finite(hinge);
    if (hinge < 0) {
      psi.clear();
    }
    return hinge < 0 ? 0 : output_loss;
  }

  const P* problem;
  Oracle oracle;
  FeatureBuffer buffer;
  SparseVector scratch;
  SimplexSolver simplex;
  OutputOf<P> output{};
  bool output_is_decoded = false;
  Weights weights;
  const ExampleOf<P>* example = nullptr;
};

/// One decoder per worker, each around a fresh result of `make`.
template <StructuredProblem P, std::invocable<const P&> Make>
[[nodiscard]] auto make_decoders(const P& problem, int workers, Make make) {
  using Made = Decoder<P, decltype(make(problem))>;
  return FixedArray<Made>(workers, [&](int /*worker*/) { return Made(problem, make(problem)); });
}

}  // namespace hades::detail
