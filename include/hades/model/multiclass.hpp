// Multiclass classification, binary included: with 0/1 costs, the SVM of Crammer and Singer.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/problem.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>
#include <hades/model/detail/linear/multiclass_likelihood.hpp>
#include <hades/model/features.hpp>
#include <hades/model/hamming_loss.hpp>
#include <hades/model/label_mask.hpp>
#include <hades/model/posterior.hpp>

namespace hades {

struct MulticlassOptions {
  int labels = 2;
  int dense_features = 0;
  int sparse_features = 0;
  bool bias = true;        ///< A constant feature per class.
  HammingLoss loss{};      ///< Its class weights multiply the rows of `costs`.
  Matrix<double> costs{};  ///< costs(truth, answer), zero on the diagonal; empty means 1 elsewhere.
};

class Multiclass {
 public:
  using Input = Features;
  using Output = int;

  class Oracle {
   public:
    static constexpr bool counts_multiply_adds = true;

    explicit Oracle(const Multiclass& model) : model_(&model), values_(model.labels()) {}

    template <detail::CompiledOnUse = void>
    int bind(Weights w, const Features& x, int truth) {
      input_ = &x;
      model_->scorer_.score(w, x, values_.data());
      model_->add_losses(truth, values_);
      return 1;
    }

    double decode(int /*level*/, int& y) const {
      y = detail::best_label(values_);
      return 0;
    }

    [[nodiscard]] double value(int y) const { return values_[y]; }
    [[nodiscard]] double cost(int /*level*/) const { return model_->scorer_.cost(*input_); }

   private:
    const Multiclass* model_;
    const Features* input_ = nullptr;
    std::vector<double> values_;
  };

  explicit Multiclass(MulticlassOptions options)
      : scorer_(options.labels, options.dense_features, options.sparse_features, options.bias),
        loss_(std::move(options.loss)),
        costs_(std::move(options.costs)) {
    loss_.validate(labels());
    validate_costs();
  }

  [[nodiscard]] int labels() const { return scorer_.labels(); }
  [[nodiscard]] int dimension() const { return scorer_.end(); }
  [[nodiscard]] const detail::LabelScorer& scorer() const { return scorer_; }
  [[nodiscard]] Oracle make_oracle() const { return Oracle(*this); }
  template <detail::CompiledOnUse = void>
  [[nodiscard]] detail::MulticlassLikelihood<double> make_likelihood() const {
    return detail::MulticlassLikelihood<double>(scorer_);
  }

  [[nodiscard]] LinearBlock linear_block() const { return scorer_.linear_block(); }
  static int parts(const Features& /*x*/) { return 1; }
  void add_part_features(const Features& x, int /*part*/, FeatureSink out) const {
    scorer_.add_block_features(x, out);
  }

  [[nodiscard]] double loss(int truth, int y) const {
    return y == truth ? 0 : loss_.cost(truth, 1) * (costs_.empty() ? 1 : costs_(truth, y));
  }

  void add_features(const Features& x, int y, FeatureSink out) const { scorer_.add(x, y, out); }

  void add_feature_difference(const Features& x, int plus, int minus, FeatureSink out) const {
    if (plus != minus) {
      scorer_.add(x, plus, out);
      scorer_.add(x, minus, out.scaled(-1));
    }
  }

  void validate(const Features& x, int truth) const {
    scorer_.validate(x);
    detail::validate_label(truth, labels());
  }

  /// The score of each class, as one row.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] Matrix<double> scores(Weights w, const Features& x) const {
    detail::validate_weights(w, dimension());
    scorer_.validate(x);
    Matrix<double> scores(1, labels());
    scorer_.score(w, x, scores.values().data());
    detail::validate_scores(scores.values());
    return scores;
  }

  /// The best class among those that the mask's one row allows.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] int predict(Weights w, const Features& x, const LabelMask& allowed = {}) const {
    Matrix<double> masked = scores(w, x);
    detail::apply_mask(allowed, masked);
    return detail::best_label(masked.values());
  }

  /// The distribution over the classes that the mask allows. It has one part.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] Posterior posterior(Weights w, const Features& x,
                                    const LabelMask& allowed = {}) const {
    detail::ScaledSumProduct<double> sums(labels());
    sums.reset(1);
    sums.scores(0) = scores(w, x).row(0);
    return {std::move(sums), allowed};
  }

 private:
  template <detail::CompiledOnUse = void>
  void add_losses(int truth, std::vector<double>& scores) const {
    const double weight = loss_.cost(truth, 1);
    if (costs_.empty()) {
      const double true_score = scores[truth];
      view(scores).array() += weight;
      scores[truth] = true_score;
    } else {
      view(scores) += weight * costs_.row(truth);
    }
  }

  void validate_costs() const {
    require<OptionError>(
        costs_.empty() || (costs_.rows() == labels() && costs_.columns() == labels()),
        "the cost matrix is ", costs_.rows(), " by ", costs_.columns(), ", expected ", labels(),
        " by ", labels());
    for (int truth = 0; truth < costs_.rows(); ++truth) {
      for (int answer = 0; answer < costs_.columns(); ++answer) {
        const double cost = costs_(truth, answer);
        require<OptionError>(truth == answer ? cost == 0 : std::isfinite(cost) && cost >= 0,
                             "cost (", truth, ", ", answer, ") is ", cost, ", expected ",
                             truth == answer ? "0" : "a finite number that is not negative");
      }
    }
  }

  detail::LabelScorer scorer_;
  HammingLoss loss_;
  Matrix<double> costs_;
};

}  // namespace hades
