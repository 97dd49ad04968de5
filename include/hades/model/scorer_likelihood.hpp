// A LabelScorer's part in a likelihood, and the likelihood of a multiclass model, which is no more.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <hades/model/label_scorer.hpp>
#include <hades/model/posterior.hpp>

namespace hades {

namespace detail {

/// Scores items, and carries the derivatives of their scores back to the weights. Dense features
/// are treated as sparse ones on a transposed copy of their weights, so that zeros cost nothing.
class ScorerDerivative {
 public:
  explicit ScorerDerivative(const LabelScorer& scorer)
      : scorer_(&scorer), dense_table_(0, scorer.dense_features(), padded_width(scorer.labels())) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    weights_ = w;
    sum_ = sum;
    derivative_ = derivative;
    const int labels = scorer_->labels();
    dense_weights_.assign(dense_table_.rows(), padded_width(labels));
    dense_sum_.assign(dense_table_.rows(), padded_width(labels));
    dense_weights_.view().leftCols(labels) =
        Eigen::MatrixXd::Map(w.data(), dense_table_.rows(), labels);
    scores_.assign(1, padded_width(labels));
  }

  /// Forgets the items that were scored.
  void clear() { ends_.assign(1, 0); }

  /// Writes the scores of the next item.
  void score(FeatureView x, VectorView<double> scores) {
    PaddedRow sum = padded_row(scores_, 0);
    sum.setZero();
    if (scorer_->bias()) {
      sum.head(scores.size()) = weights_.segment(scorer_->sparse().end(), scores.size());
    }
    if (!x.dense.empty()) {
      const Weights dense(dense_weights_.values().data(), dense_table_.end());
      dense_table_.score(dense, keep_nonzeros(x.dense), sum.data(), sum.data());
    }
    scorer_->sparse().score(weights_, x.sparse, sum.data(), scores.data());
  }

  /// Adds the derivative for the item that was scored as number `item` since `clear`.
  void add(int item, FeatureView x, const PaddedRow& by_score) {
    const WeightTable& sparse = scorer_->sparse();
    const int labels = scorer_->labels();
    if (!x.dense.empty()) {
      add_to_rows({nonzeros_.data() + ends_[item], nonzeros_.data() + ends_[item + 1]},
                  by_score.data(), dense_sum_.columns(), dense_sum_.values().data());
    }
    if (sparse.pairs()) {
      add_to_pairs(x.sparse, by_score.data());
    } else {
      add_to_rows(x.sparse, by_score.data(), labels, sum_.data() + sparse.offset());
    }
    if (scorer_->bias()) {
      Eigen::ArrayXd::Map(sum_.data() + sparse.end(), labels) += by_score.head(labels);
    }
  }

  void finish() {
    Eigen::MatrixXd::Map(sum_.data(), dense_table_.rows(), scorer_->labels()) +=
        dense_sum_.view().leftCols(scorer_->labels());
  }

 private:
  std::span<const SparseEntry> keep_nonzeros(std::span<const float> values) {
    nonzeros_.resize(std::max(nonzeros_.size(), ends_.back() + values.size()));
    SparseEntry* const kept = nonzeros_.data() + ends_.back();
    std::size_t count = 0;
    for (int feature = 0; feature < std::ssize(values); ++feature) {
      const float value = values[feature];
      kept[count] = {feature, value};
      count += std::abs(value) > 0 ? 1 : 0;
    }
    ends_.push_back(ends_.back() + count);
    return {kept, count};
  }

  void add_to_rows(std::span<const SparseEntry> entries, const double* by_score, int width,
                   double* rows) const {
    for_each_panel(width, [&, derivative = derivative_](auto panel, int first) {
      for (const SparseEntry entry : entries) {
        double* const row = rows + std::ptrdiff_t{entry.index} * width + first;
        panel.load(row);
        panel.add(by_score + first, chain_factor(entry.value, derivative));
        panel.store(row);
      }
    });
  }

  void add_to_pairs(std::span<const SparseEntry> entries, const double* by_score) {
    const int* const starts = scorer_->sparse().pairs()->starts.data();
    const int* const labels = scorer_->sparse().pairs()->labels.data();
    double* const cells = sum_.data() + scorer_->sparse().offset();
    for (const SparseEntry entry : entries) {
      const double factor = chain_factor(entry.value, derivative_);
      for (int cell = starts[entry.index]; cell < starts[entry.index + 1]; ++cell) {
        cells[cell] += factor * by_score[labels[cell]];
      }
    }
  }

  const LabelScorer* scorer_;
  WeightTable dense_table_;
  Weights weights_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
  Matrix<double> dense_weights_;  ///< A padded row per dense feature.
  Matrix<double> dense_sum_;
  Matrix<double> scores_;
  std::vector<SparseEntry> nonzeros_;  ///< Of the dense features, item after item.
  std::vector<std::size_t> ends_;
};

}  // namespace detail

/// Multinomial logistic regression.
class MulticlassLikelihood {
 public:
  explicit MulticlassLikelihood(const LabelScorer& scorer)
      : scorer_(scorer), sums_(scorer.labels()) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    derivative_ = derivative;
    scorer_.start(w, sum, derivative);
  }

  LikelihoodTerm add(const Features& x, int truth, double weight) {
    sums_.reset(1);
    scorer_.clear();
    scorer_.score(x, sums_.scores(0));
    const LikelihoodTerm term = detail::differentiate(sums_, {&truth, 1}, weight, derivative_);
    scorer_.add(0, x, detail::padded_row(sums_.marginals(), 0));
    return term;
  }

  void finish() { scorer_.finish(); }

 private:
  detail::ScorerDerivative scorer_;
  detail::ScaledSumProduct sums_;
  Derivative derivative_ = Derivative::gradient;
};

}  // namespace hades
