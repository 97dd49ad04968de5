// A linear score for each label of one item: the part that the multiclass, multilabel and chain
// models share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/error.hpp>
#include <hades/core/feature_sink.hpp>
#include <hades/core/probabilistic.hpp>
#include <hades/core/weights.hpp>
#include <hades/model/detail/linear/weight_table.hpp>
#include <hades/model/features.hpp>

namespace hades::detail {

/// The first weights of a model: dense ones as [label][feature], so that an update is one run;
/// sparse ones as [feature][label], so that scoring is one vector operation per entry; then, with
/// `bias`, a constant per label.
class LabelScorer {
 public:
  LabelScorer(int labels, int dense_features, int sparse_features, bool bias,
              std::optional<PairSet> pairs = {})
      : labels_(labels), dense_features_(dense_features), bias_(bias) {
    require<OptionError>(labels >= 1 && labels <= max_classes, "there are ", labels,
                         " labels, expected 1 to ", max_classes);
    require<OptionError>(dense_features >= 0 && sparse_features >= 0,
                         "a feature count is negative");
    const int dense_weights = checked_weight_count(static_cast<double>(labels) * dense_features);
    sparse_ = WeightTable(dense_weights, sparse_features, labels, std::move(pairs));
    end_ = checked_weight_count(static_cast<double>(sparse_.end()) + (bias ? labels : 0));
    zeros_.resize(labels);
  }

  [[nodiscard]] int labels() const { return labels_; }
  [[nodiscard]] int dense_features() const { return dense_features_; }
  [[nodiscard]] int features() const { return dense_features_ + sparse_.rows(); }
  [[nodiscard]] const WeightTable& sparse() const { return sparse_; }
  [[nodiscard]] bool bias() const { return bias_; }

  /// The number of weights.
  [[nodiscard]] int end() const { return end_; }

  /// Where the weight of a feature and a label is, or -1 if they have none. Sparse features are
  /// counted after the dense ones.
  [[nodiscard]] int index(int feature, int label) const {
    return feature < dense_features_ ? label * dense_features_ + feature
                                     : sparse_.index(feature - dense_features_, label);
  }

  /// Of `score`, in multiply-adds. A sparse row must first come from memory.
  [[nodiscard]] double cost(FeatureView x) const {
    constexpr double per_dense_weight = 4;
    constexpr double per_sparse_weight = 10;
    return labels_ *
           (per_dense_weight * dense_features_ + per_sparse_weight * (x.sparse.size() + 1));
  }

  [[nodiscard]] int bias_index(int label) const { return bias_ ? sparse_.end() + label : -1; }

  /// Writes the score of each label.
  template <CompiledOnUse = void>
  void score(Weights w, FeatureView x, double* scores) const {
    sparse_.score(w, x.sparse, bias_ ? w.data() + sparse_.end() : zeros_.data(), scores);
    if (dense_features_ > 0) {
      add_dense_scores(w, x.dense, scores);
    }
  }

  /// Adds the features that give `label` its score. Scale `out` to weight them.
  void add(FeatureView x, int label, FeatureSink out) const {
    if (dense_features_ > 0) {
      out.add(Eigen::Index{label} * dense_features_,
              ConstVectorView<float>(x.dense.data(), dense_features_));
    }
    sparse_.add(x.sparse, label, out);
    if (bias_) {
      out.add(bias_index(label), 1);
    }
  }

  /// The dense features' weights; without those, the sparse ones' if their table is full.
  [[nodiscard]] LinearBlock linear_block() const {
    if (dense_features_ > 0) {
      return {dense_features_, labels_, 1, dense_features_};
    }
    return {sparse_.pairs() ? 0 : sparse_.rows(), labels_, labels_, 1};
  }

  void add_block_features(FeatureView x, FeatureSink out) const {
    if (dense_features_ > 0) {
      out.add(0, ConstVectorView<float>(x.dense.data(), dense_features_));
    } else {
      out.add(0, x.sparse);
    }
  }

  void validate(FeatureView x) const {
    require(std::ssize(x.dense) == dense_features_, "there are ", x.dense.size(),
            " dense features, expected ", dense_features_);
    for (int feature = 0; feature < dense_features_; ++feature) {
      require(std::isfinite(x.dense[feature]), "dense feature ", feature, " is ", x.dense[feature],
              ", expected a finite number");
    }
    validate_entries(x.sparse, sparse_.rows());
  }

 private:
  /// The features are widened to double a stretch at a time, on the stack.
  template <CompiledOnUse Use = void>
  void add_dense_scores(Weights w, std::span<const float> x, double* scores) const {
    constexpr int stretch = 1024;
    alignas(64) std::array<double, stretch> widened;
    const OnUse<Use, Eigen::Map<const Matrix<double>::Dense>> table(w.data(), labels_,
                                                                    dense_features_);
    for (int first = 0; first < dense_features_; first += stretch) {
      const int count = std::min(stretch, dense_features_ - first);
      std::copy_n(x.data() + first, count, widened.data());
      VectorView<double>(scores, labels_).noalias() +=
          table.middleCols(first, count) * ConstVectorView<double>(widened.data(), count);
    }
  }

  int labels_;
  int dense_features_;
  bool bias_;
  WeightTable sparse_;
  int end_ = 0;
  std::vector<double> zeros_;
};

}  // namespace hades::detail
