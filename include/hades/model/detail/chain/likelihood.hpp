// The likelihood of a linear chain, by the forward-backward algorithm.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <hades/model/detail/chain/layout.hpp>
#include <hades/model/detail/linear/scorer_derivative.hpp>

namespace hades::detail {

/// Makes table 0 that of the steps without transition features.
template <std::floating_point Scalar>
void set_shared_table(const ChainLayout& layout, Weights w, ScaledSumProduct<Scalar>& sums) {
  sums.table(0).assign(layout.labels(), [&](int previous, int label) {
    const int index = layout.label_pairs().index(previous, label);
    return index < 0 ? 0 : w[index];
  });
}

/// Links each token to the next. A step with transition features gets a table of its own.
template <std::floating_point Scalar>
void link_tokens(const ChainLayout& layout, Weights w, const Sequence& x,
                 ScaledSumProduct<Scalar>& sums) {
  int tables = 0;
  for (int position = 1; position < sums.nodes(); ++position) {
    const std::span<const SparseEntry> features = x.transitions.row(position);
    sums.add_link({position - 1, position, features.empty() ? 0 : ++tables});
    if (features.empty()) {
      continue;
    }
    sums.table(tables).assign(layout.labels(), [&](int previous, int label) {
      double score = sums.table(0).scores(previous, label);
      for (const auto [feature, value] : features) {
        score += value * w[layout.steps().index(feature, previous * layout.labels() + label)];
      }
      return score;
    });
  }
}

template <std::floating_point Scalar>
class ChainLikelihood {
 public:
  explicit ChainLikelihood(const ChainLayout& layout)
      : layout_(&layout), emissions_(layout.emissions()), sums_(layout.labels()) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    weights_ = w;
    sum_ = sum;
    derivative_ = derivative;
    emissions_.start(w, sum, derivative);
    set_shared_table(*layout_, w, sums_);
  }

  LikelihoodTerm add(const Sequence& x, const std::vector<int>& truth, double weight) {
    const int length = x.length();
    sums_.reset(length);
    emissions_.clear();
    emissions_.prefetch(x.sparse.entries());
    for (int position = 0; position < length; ++position) {
      emissions_.take(x.token(position));
    }
    for (int position = 0; position < length; ++position) {
      emissions_.score(position, x.token(position), sums_.scores(position));
    }
    layout_->for_each_end(length, [&](int position, int first_weight) {
      sums_.scores(position) += weights_.segment(first_weight, layout_->labels());
    });
    link_tokens(*layout_, weights_, x, sums_);

    const LikelihoodTerm term = differentiate(sums_, truth, weight, derivative_);
    for (int position = 0; position < length; ++position) {
      emissions_.add(position, x.token(position), padded_row(sums_.marginals(), position));
    }
    layout_->for_each_end(length, [&](int position, int first_weight) {
      FeatureSink(sum_).add(first_weight, sums_.marginals().row(position).head(layout_->labels()));
    });
    for (const ScoredLink link : sums_.links()) {
      if (link.table > 0) {
        add_step(x.transitions.row(link.to), sums_.table(link.table).counts);
      }
    }
    return term;
  }

  void finish() {
    emissions_.finish();
    for (int previous = 0; previous < layout_->labels(); ++previous) {
      for (int label = 0; label < layout_->labels(); ++label) {
        layout_->label_pairs().add(previous, label, sums_.table(0).counts(previous, label),
                                   FeatureSink(sum_));
      }
    }
  }

 private:
  void add_step(std::span<const SparseEntry> features, const Matrix<Scalar>& counts) {
    const int labels = layout_->labels();
    sums_.table(0).counts.view() += counts.view();
    for (const auto [feature, value] : features) {
      const FeatureSink out = FeatureSink(sum_).scaled(chain_factor(value, derivative_));
      for (int previous = 0; previous < labels; ++previous) {
        out.add(layout_->steps().index(feature, previous * labels),
                counts.row(previous).head(labels));
      }
    }
  }

  const ChainLayout* layout_;
  Weights weights_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
  ScorerDerivative<Scalar> emissions_;
  ScaledSumProduct<Scalar> sums_;
};

}  // namespace hades::detail
