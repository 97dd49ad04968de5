// Where a chain's weights lie, and the emission and transition scores that they give a sequence.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/model/features.hpp>
#include <hades/model/hamming_loss.hpp>
#include <hades/model/label_scorer.hpp>
#include <hades/model/weight_table.hpp>

namespace hades {

/// The most labels that a chain may have. Decoding takes labels^2 steps a token.
inline constexpr int max_chain_labels = 4096;

struct ChainOptions {
  int labels = 2;
  int dense_features = 0;
  int sparse_features = 0;
  int transition_features = 0;  ///< Each has a table of label pairs of its own.
  bool bias = true;             ///< Constant, first-position and last-position features.
  HammingLoss loss{};
  std::optional<PairSet> emission_pairs{};  ///< The (sparse feature, label) pairs with a weight.
  std::optional<PairSet> label_pairs{};     ///< The (previous label, label) pairs with a weight.
};

/// The weights in order: emissions, first and last position, label pairs, and label pairs for each
/// transition feature.
class ChainLayout {
 public:
  explicit ChainLayout(ChainOptions options)
      : emissions_(options.labels, options.dense_features, options.sparse_features, options.bias,
                   std::move(options.emission_pairs)) {
    const int labels = options.labels;
    require<OptionError>(labels <= max_chain_labels, "there are ", labels,
                         " labels; a chain may have ", max_chain_labels);
    require<OptionError>(options.transition_features >= 0, "a feature count is negative");
    ends_ = WeightTable(emissions_.end(), options.bias ? 2 : 0, labels);
    label_pairs_ = WeightTable(ends_.end(), labels, labels, std::move(options.label_pairs));
    steps_ = WeightTable(label_pairs_.end(), options.transition_features, labels * labels);
  }

  [[nodiscard]] int labels() const { return emissions_.labels(); }
  [[nodiscard]] int dimension() const { return steps_.end(); }
  [[nodiscard]] const LabelScorer& emissions() const { return emissions_; }
  [[nodiscard]] const WeightTable& label_pairs() const { return label_pairs_; }

  /// With a bias, a row for the first position and one for the last.
  [[nodiscard]] const WeightTable& ends() const { return ends_; }

  /// A row per transition feature; the column of a pair is previous * labels + label.
  [[nodiscard]] const WeightTable& steps() const { return steps_; }

  /// Calls action(position, index of its first weight) for each end that has a weight per label.
  void for_each_end(int length, auto&& action) const {
    if (emissions_.bias() && length > 0) {
      action(0, ends_.index(first_row, 0));
      action(length - 1, ends_.index(last_row, 0));
    }
  }

  /// One row of `scores` per token, first-position and last-position terms included.
  void score_emissions(Weights w, const Sequence& x, Matrix<double>& scores) const {
    const int length = x.length();
    scores.resize(length, labels());
    for (int position = 0; position < length; ++position) {
      emissions_.score(w, x.token(position), &scores(position, 0));
    }
    for_each_end(length, [&](int position, int first_weight) {
      scores.row(position) += w.segment(first_weight, labels());
    });
  }

  /// Adds the features of giving one token `label`. Scale `out` to weight them.
  void add_emission(const Sequence& x, int position, int label, FeatureSink out) const {
    emissions_.add(x.token(position), label, out);
    if (emissions_.bias() && position == 0) {
      ends_.add(first_row, label, 1, out);
    }
    if (emissions_.bias() && position == x.length() - 1) {
      ends_.add(last_row, label, 1, out);
    }
  }

  /// Adds the features of the step from `previous` at position - 1 to `label` at `position`.
  void add_transition(const Sequence& x, int position, int previous, int label,
                      FeatureSink out) const {
    label_pairs_.add(previous, label, 1, out);
    if (steps_.rows() > 0) {
      steps_.add(x.transitions.row(position), previous * labels() + label, out);
    }
  }

  void validate(const Sequence& x) const {
    const int length = x.length();
    for (const int rows : {x.dense.rows(), x.sparse.rows(), x.transitions.rows()}) {
      require(rows == 0 || rows == length, "a sequence of ", length, " tokens has features for ",
              rows);
    }
    for (int position = 0; position < length; ++position) {
      try {
        emissions_.validate(x.token(position));
        validate_entries(x.transitions.row(position), steps_.rows());
      } catch (const Error& error) {
        fail("token ", position, ": ", error.what());
      }
    }
  }

 private:
  static constexpr int first_row = 0;
  static constexpr int last_row = 1;

  LabelScorer emissions_;
  WeightTable ends_;
  WeightTable label_pairs_;
  WeightTable steps_;
};

/// The scores of one sequence: all that decoding needs. Its storage is reused from bind to bind.
class ChainScores {
 public:
  /// The arguments stay alive and unchanged until the next `bind`.
  void bind(const ChainLayout& layout, Weights w, const Sequence& x) {
    layout_ = &layout;
    weights_ = w;
    input_ = &x;
    layout.score_emissions(w, x, emissions_);
    shared_table_ = layout.label_pairs().pairs() ? expand_label_pairs()
                                                 : w.data() + layout.label_pairs().offset();
  }

  [[nodiscard]] int length() const { return emissions_.rows(); }
  [[nodiscard]] int labels() const { return emissions_.columns(); }

  /// One row per token. Callers may add a loss or a mask.
  [[nodiscard]] Matrix<double>& emissions() { return emissions_; }

  /// The table [previous][label] of the step into `position`; valid until the next call.
  [[nodiscard]] const double* transitions(int position) {
    const std::span<const SparseEntry> features = input_->transitions.row(position);
    if (features.empty()) {
      return shared_table_;
    }
    step_table_.resize(labels(), labels());
    layout_->steps().score(weights_, features, shared_table_, step_table_.values().data());
    return step_table_.values().data();
  }

  /// The sum of the emission and transition scores along `y`.
  [[nodiscard]] double total(std::span<const int> y) const {
    double emitted = 0;
    double stepped = 0;
    for (int position = 0; position < length(); ++position) {
      emitted += emissions_(position, y[position]);
    }
    for (int position = 1; position < length(); ++position) {
      const int pair = y[position - 1] * labels() + y[position];
      stepped += shared_table_[pair];
      for (const SparseEntry entry : input_->transitions.row(position)) {
        stepped += entry.value * weights_[layout_->steps().index(entry.index, pair)];
      }
    }
    return emitted + stepped;
  }

 private:
  const double* expand_label_pairs() {
    const PairSet& pairs = *layout_->label_pairs().pairs();
    const double* const weights = weights_.data() + layout_->label_pairs().offset();
    expanded_table_.assign(labels(), labels());
    for (int previous = 0; previous < labels(); ++previous) {
      for (int cell = pairs.starts[previous]; cell < pairs.starts[previous + 1]; ++cell) {
        expanded_table_(previous, pairs.labels[cell]) = weights[cell];
      }
    }
    return expanded_table_.values().data();
  }

  const ChainLayout* layout_ = nullptr;
  Weights weights_;
  const Sequence* input_ = nullptr;
  const double* shared_table_ = nullptr;
  Matrix<double> emissions_;
  Matrix<double> expanded_table_;
  Matrix<double> step_table_;
};

}  // namespace hades
