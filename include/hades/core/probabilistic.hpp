// What likelihood training asks of a problem, whose distribution is
//
//   p(y | x) = exp(<w, phi(x, y)>) / Z(x).
#pragma once

#include <concepts>
#include <span>

#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/problem.hpp>

namespace hades {

/// Returns log Z(x), exactly, and adds the expectation of phi(x, y) under p(y | x).
template <class P>
concept HasConstLogPartition =
    requires(const P& problem, Weights w, const InputOf<P>& x, FeatureSink expected) {
      { problem.log_partition(w, x, expected) } -> std::convertible_to<double>;
    };

/// What a `Likelihood` sums. `curvature` is the Hessian's diagonal. It only rescales the search, so
/// a rough estimate will do, and so will adding nothing.
enum class Derivative { gradient, curvature };

struct LikelihoodTerm {
  double loss = 0;    ///< -log p(truth | x)
  bool exact = true;  ///< False if inference was approximate.

  LikelihoodTerm& operator+=(const LikelihoodTerm& other) {
    loss += other.loss;
    exact = exact && other.exact;
    return *this;
  }
};

/// A workspace that sums a derivative over many examples at the same weights. By the end of
/// `finish`, `sum` has gained weight * derivative of each term since `start`, and does not depend
/// on what came before `start`.
template <class L, class Input, class Output>
concept Likelihood =
    std::movable<L> && requires(L& likelihood, Weights w, std::span<double> sum, const Input& x,
                                const Output& truth, double weight) {
      likelihood.start(w, sum, Derivative::gradient);
      { likelihood.add(x, truth, weight) } -> std::same_as<LikelihoodTerm>;
      likelihood.finish();
    };

template <class P>
concept HasConstMakeLikelihood = requires(const P& problem) {
  { problem.make_likelihood() } -> Likelihood<InputOf<P>, OutputOf<P>>;
};

template <class P>
concept Probabilistic =
    StructuredProblem<P> && (HasConstLogPartition<P> || HasConstMakeLikelihood<P>);

/// The first weights of a problem, where every label has one for each feature of a part. That of
/// (feature, label) is at feature * feature_stride + label * label_stride.
struct LinearBlock {
  int features = 0;
  int labels = 0;
  int feature_stride = 0;
  int label_stride = 0;
};

/// Optional: lets L-BFGS undo the correlation of those features. `add_part_features` adds the ones
/// of a part, such as a token, numbered from 0.
template <class P>
concept HasLinearBlock =
    requires(const P& problem, const InputOf<P>& x, int part, FeatureSink out) {
      { problem.linear_block() } -> std::same_as<LinearBlock>;
      { problem.parts(x) } -> std::integral;
      problem.add_part_features(x, part, out);
    };

namespace detail {

/// Presents `log_partition` as a Likelihood.
template <Probabilistic P>
class PartitionLikelihood {
 public:
  explicit PartitionLikelihood(const P& problem)
      : problem_(&problem), buffer_(static_cast<int>(problem.dimension())) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    weights_ = w;
    sum_ = sum;
    derivative_ = derivative;
  }

  LikelihoodTerm add(const InputOf<P>& x, const OutputOf<P>& truth, double weight) {
    if (derivative_ == Derivative::curvature) {
      return {};
    }
    problem_->add_features(x, truth, buffer_.sink());
    buffer_.take(true_features_);
    const FeatureSink out(sum_);
    out.scaled(-weight).add(true_features_);
    const double log_z = problem_->log_partition(weights_, x, out.scaled(weight));
    return {log_z - true_features_.dot(weights_.data())};
  }

  void finish() {}

 private:
  const P* problem_;
  Weights weights_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
  FeatureBuffer buffer_;
  SparseVector true_features_;
};

}  // namespace detail

/// A fresh workspace for `problem`, which must outlive it.
template <Probabilistic P>
[[nodiscard]] auto make_likelihood(const P& problem) {
  if constexpr (HasConstMakeLikelihood<P>) {
    return problem.make_likelihood();
  } else {
    static_assert(
        !requires { &P::make_likelihood; },
        "make_likelihood must be const and return a Likelihood");
    return detail::PartitionLikelihood<P>(problem);
  }
}

}  // namespace hades
