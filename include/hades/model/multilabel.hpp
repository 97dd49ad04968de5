// Multilabel classification: an item has a set of labels, chosen independently or with a weight
// for each of some pairs of labels.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/problem.hpp>
#include <hades/graph/topology.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>
#include <hades/model/detail/linear/label_set_decoder.hpp>
#include <hades/model/features.hpp>
#include <hades/model/hamming_loss.hpp>
#include <hades/model/label_mask.hpp>

namespace hades {

struct MultilabelOptions {
  int labels = 1;
  int dense_features = 0;
  int sparse_features = 0;
  bool bias = true;           ///< A constant feature per label.
  HammingLoss missed{};       ///< The cost of leaving out a true label.
  HammingLoss spurious{};     ///< The cost of adding a false one.
  std::vector<Edge> pairs{};  ///< Each has a weight that counts when both its labels are chosen.
};

class Multilabel {
 public:
  using Input = Features;
  using Output = std::vector<int>;  ///< The chosen labels, in increasing order.

  class Oracle {
   public:
    static constexpr bool counts_multiply_adds = true;

    explicit Oracle(const Multilabel& model) : model_(&model), gains_(model.labels()) {}

    /// Measures each label's gain against the empty set, whose loss is that of missing everything.
    template <detail::CompiledOnUse = void>
    int bind(Weights w, const Features& x, const Output& truth) {
      input_ = &x;
      model_->scorer_.score(w, x, gains_.data());
      pair_gains_ = w.data() + model_->scorer_.end();
      empty_value_ = 0;
      for (int label = 0; label < model_->labels(); ++label) {
        gains_[label] += model_->spurious_cost(label);
      }
      for (const int label : truth) {
        gains_[label] -= model_->spurious_cost(label) + model_->missed_cost(label);
        empty_value_ += model_->missed_cost(label);
      }
      return 1;
    }

    template <detail::CompiledOnUse = void>
    double decode(int /*level*/, Output& y) {
      return decoder_.decode(gains_, model_->pairs_, pair_gains_, y);
    }

    [[nodiscard]] double value(const Output& y) const {
      double sum = empty_value_;
      for (const int label : y) {
        sum += gains_[label];
      }
      model_->for_each_pair_in(y, [&](int pair) { sum += pair_gains_[pair]; });
      return sum;
    }

    [[nodiscard]] double cost(int /*level*/) const {
      constexpr double per_pair = 1000;
      return model_->scorer_.cost(*input_) + per_pair * model_->pairs_.edge_count();
    }

   private:
    const Multilabel* model_;
    const Features* input_ = nullptr;
    std::vector<double> gains_;
    const double* pair_gains_ = nullptr;
    double empty_value_ = 0;
    detail::LabelSetDecoder<> decoder_;
  };

  explicit Multilabel(MultilabelOptions options)
      : scorer_(options.labels, options.dense_features, options.sparse_features, options.bias),
        missed_(std::move(options.missed)),
        spurious_(std::move(options.spurious)),
        pairs_(options.labels, std::move(options.pairs)),
        dimension_(detail::checked_weight_count(1.0 * scorer_.end() + pairs_.edge_count())) {
    missed_.validate(labels());
    spurious_.validate(labels());
  }

  [[nodiscard]] int labels() const { return scorer_.labels(); }
  [[nodiscard]] int dimension() const { return dimension_; }
  [[nodiscard]] const detail::LabelScorer& scorer() const { return scorer_; }
  [[nodiscard]] const Topology& pairs() const { return pairs_; }
  [[nodiscard]] Oracle make_oracle() const { return Oracle(*this); }

  [[nodiscard]] double loss(const Output& truth, const Output& y) const {
    double sum = 0;
    for_each_lacking(truth, y, [&](int label) { sum += missed_cost(label); });
    for_each_lacking(y, truth, [&](int label) { sum += spurious_cost(label); });
    return sum;
  }

  void add_features(const Features& x, const Output& y, FeatureSink out) const {
    add_surplus(x, y, {}, out);
  }

  void add_feature_difference(const Features& x, const Output& plus, const Output& minus,
                              FeatureSink out) const {
    add_surplus(x, plus, minus, out);
    add_surplus(x, minus, plus, out.scaled(-1));
  }

  void validate(const Features& x, const Output& truth) const {
    scorer_.validate(x);
    for (const int label : truth) {
      detail::validate_label(label, labels());
    }
    require(std::ranges::adjacent_find(truth, std::greater_equal{}) == truth.end(),
            "the labels are not in increasing order without repeats");
  }

  /// The best set. The mask has a row per label, whose two entries allow its absence and its
  /// presence.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] Output predict(Weights w, const Features& x, const LabelMask& allowed = {}) const {
    detail::validate_weights(w, dimension());
    scorer_.validate(x);
    std::vector<double> gains(labels());
    scorer_.score(w, x, gains.data());
    detail::validate_scores(gains);
    detail::validate_scores({w.data() + scorer_.end(), w.data() + dimension()});
    if (allowed.rows() > 0) {
      Matrix<double> masked(labels(), 2);
      detail::apply_mask(allowed, masked);
      for (int label = 0; label < labels(); ++label) {
        gains[label] += masked(label, 1) - masked(label, 0);
      }
    }
    Output y;
    detail::LabelSetDecoder<>().decode(gains, pairs_, w.data() + scorer_.end(), y);
    return y;
  }

 private:
  [[nodiscard]] double missed_cost(int label) const { return missed_.cost(label, labels()); }
  [[nodiscard]] double spurious_cost(int label) const { return spurious_.cost(label, labels()); }

  /// Calls visit(label) for the labels of `set` that `other` lacks.
  static void for_each_lacking(const Output& set, const Output& other,
                               std::invocable<int> auto&& visit) {
    auto next = other.begin();
    for (const int label : set) {
      next = std::find_if(next, other.end(), [&](int rival) { return rival >= label; });
      if (next == other.end() || *next != label) {
        visit(label);
      }
    }
  }

  void for_each_pair_in(const Output& y, std::invocable<int> auto&& visit) const {
    for (const int label : y) {
      for (const auto [other, pair] : pairs_.incident(label)) {
        if (other > label && std::ranges::binary_search(y, other)) {
          visit(pair);
        }
      }
    }
  }

  /// Adds the features of `set`, except those of the single labels that it shares with `other`.
  void add_surplus(const Features& x, const Output& set, const Output& other,
                   FeatureSink out) const {
    for_each_lacking(set, other, [&](int label) { scorer_.add(x, label, out); });
    for_each_pair_in(set, [&](int pair) { out.add(scorer_.end() + pair, 1); });
  }

  detail::LabelScorer scorer_;
  HammingLoss missed_;
  HammingLoss spurious_;
  Topology pairs_;
  int dimension_;
};

}  // namespace hades
