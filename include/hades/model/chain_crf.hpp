// The linear-chain CRF: one label per token, scored by the token's features and by neighbouring
// labels.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/problem.hpp>
#include <hades/model/detail/chain/likelihood.hpp>
#include <hades/model/detail/chain/scores.hpp>
#include <hades/model/label_mask.hpp>
#include <hades/model/posterior.hpp>
#include <hades/model/viterbi.hpp>

namespace hades {

class ChainCrf {
 public:
  using Input = Sequence;
  using Output = std::vector<int>;

  class Oracle {
   public:
    static constexpr bool counts_multiply_adds = true;

    explicit Oracle(const ChainCrf& model) : model_(&model), scores_(model.layout_) {}

    /// The loss is the cost of every token, less that of the right ones: one entry a token.
    template <detail::CompiledOnUse = void>
    int bind(Weights w, const Sequence& x, const Output& truth) {
      scores_.bind(w, x);
      largest_loss_ = 0;
      for (int position = 0; position < scores_.length(); ++position) {
        const double cost = model_->loss_.cost(truth[position], scores_.length());
        scores_.emissions()(position, truth[position]) -= cost;
        largest_loss_ += cost;
      }
      return 1;
    }

    template <detail::CompiledOnUse = void>
    double decode(int /*level*/, Output& y) {
      viterbi_.decode(scores_, y);
      return 0;
    }

    [[nodiscard]] double value(const Output& y) const { return largest_loss_ + scores_.total(y); }
    [[nodiscard]] double cost(int /*level*/) const { return scores_.cost(); }

   private:
    const ChainCrf* model_;
    detail::ChainScores scores_;
    Viterbi viterbi_;
    double largest_loss_ = 0;
  };

  explicit ChainCrf(ChainOptions options) : loss_(options.loss), layout_(std::move(options)) {
    loss_.validate(labels());
  }

  [[nodiscard]] int labels() const { return layout_.labels(); }
  [[nodiscard]] int dimension() const { return layout_.dimension(); }
  [[nodiscard]] const detail::ChainLayout& layout() const { return layout_; }
  [[nodiscard]] Oracle make_oracle() const { return Oracle(*this); }
  template <detail::CompiledOnUse = void>
  [[nodiscard]] detail::ChainLikelihood<double> make_likelihood() const {
    return detail::ChainLikelihood<double>(layout_);
  }

  [[nodiscard]] LinearBlock linear_block() const { return layout_.emissions().linear_block(); }
  static int parts(const Sequence& x) { return x.length(); }
  void add_part_features(const Sequence& x, int position, FeatureSink out) const {
    layout_.emissions().add_block_features(x.token(position), out);
  }

  [[nodiscard]] double loss(const Output& truth, const Output& y) const {
    const int length = static_cast<int>(truth.size());
    double sum = 0;
    for (int position = 0; position < length; ++position) {
      sum += y[position] != truth[position] ? loss_.cost(truth[position], length) : 0;
    }
    return sum;
  }

  void add_features(const Sequence& x, const Output& y, FeatureSink out) const {
    for (int position = 0; position < std::ssize(y); ++position) {
      layout_.add_emission(x, position, y[position], out);
      if (position > 0) {
        layout_.add_transition(x, position, y[position - 1], y[position], out);
      }
    }
  }

  void add_feature_difference(const Sequence& x, const Output& plus, const Output& minus,
                              FeatureSink out) const {
    const FeatureSink negated = out.scaled(-1);
    bool previous_differs = false;
    for (int position = 0; position < std::ssize(plus); ++position) {
      const bool differs = plus[position] != minus[position];
      if (differs) {
        layout_.add_emission(x, position, plus[position], out);
        layout_.add_emission(x, position, minus[position], negated);
      }
      if (position > 0 && (differs || previous_differs)) {
        layout_.add_transition(x, position, plus[position - 1], plus[position], out);
        layout_.add_transition(x, position, minus[position - 1], minus[position], negated);
      }
      previous_differs = differs;
    }
  }

  void validate(const Sequence& x, const Output& truth) const {
    layout_.validate(x);
    require(std::ssize(truth) == x.length(), "there are ", truth.size(), " labels for ", x.length(),
            " tokens");
    for (const int label : truth) {
      detail::validate_label(label, labels());
    }
  }

  /// The best labelling among those that the mask, with a row per token, allows.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] Output predict(Weights w, const Sequence& x, const LabelMask& allowed = {}) const {
    detail::ChainScores scores = masked_scores(w, x, allowed);
    Output y;
    Viterbi().decode(scores, y);
    return y;
  }

  /// The `count` best labellings with their scores, best first; fewer if fewer are allowed.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<ScoredLabels> predict_best(Weights w, const Sequence& x, int count,
                                                       const LabelMask& allowed = {}) const {
    require<OptionError>(count >= 1, "the number of labellings is ", count, ", expected 1 or more");
    detail::ChainScores scores = masked_scores(w, x, allowed);
    return Viterbi().decode_best(scores, count);
  }

  /// The distribution over the labellings that the mask allows.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] Posterior posterior(Weights w, const Sequence& x,
                                    const LabelMask& allowed = {}) const {
    detail::ChainScores scores = masked_scores(w, x, {});
    detail::ScaledSumProduct<double> sums(labels());
    sums.reset(x.length());
    for (int position = 0; position < x.length(); ++position) {
      sums.scores(position) = scores.emissions().row(position);
    }
    detail::set_shared_table(layout_, w, sums);
    detail::link_tokens(layout_, w, x, sums);
    return {std::move(sums), allowed};
  }

 private:
  template <detail::CompiledOnUse = void>
  [[nodiscard]] detail::ChainScores masked_scores(Weights w, const Sequence& x,
                                                  const LabelMask& allowed) const {
    detail::validate_weights(w, dimension());
    layout_.validate(x);
    detail::ChainScores scores(layout_);
    scores.bind(w, x);
    scores.validate();
    detail::apply_mask(allowed, scores.emissions());
    return scores;
  }

  HammingLoss loss_;
  detail::ChainLayout layout_;
};

/// `options`, with weights only for the (sparse feature, label) and (label, label) pairs that
/// occur in the examples' truths. With many rare features that is a small part of the full table.
[[nodiscard]] inline ChainOptions with_seen_pairs(ChainOptions options,
                                                  Examples<ChainCrf> examples) {
  const auto for_each_emission = [&](auto add) {
    for (const auto& [x, truth, weight] : examples) {
      require(std::ssize(truth) == x.sparse.rows() || x.sparse.rows() == 0, "there are ",
              truth.size(), " labels for ", x.sparse.rows(), " tokens");
      detail::validate_entries(x.sparse.entries(), options.sparse_features);
      for (int position = 0; position < std::ssize(truth); ++position) {
        detail::validate_label(truth[position], options.labels);
        for (const SparseEntry entry : x.sparse.row(position)) {
          add(entry.index, truth[position]);
        }
      }
    }
  };
  const auto for_each_transition = [&](auto add) {
    for (const auto& [x, truth, weight] : examples) {
      for (std::size_t position = 1; position < truth.size(); ++position) {
        add(truth[position - 1], truth[position]);
      }
    }
  };
  options.emission_pairs = PairSet::collect(options.sparse_features, for_each_emission);
  options.label_pairs = PairSet::collect(options.labels, for_each_transition);
  return options;
}

}  // namespace hades
