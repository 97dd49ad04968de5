// Where a chain's weights lie, and the features of a token's label in that layout.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/error.hpp>
#include <hades/model/chain_options.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>
#include <hades/model/detail/linear/weight_table.hpp>
#include <hades/model/features.hpp>
#include <hades/model/hamming_loss.hpp>

namespace hades::detail {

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
  template <CompiledOnUse = void>
  void score_emissions(Weights w, const Sequence& x, Matrix<double>& scores) const {
    const int length = x.length();
    scores.resize(length, labels());
    for (int position = 0; position < length; ++position) {
      if (emissions_.sparse().pairs()) {
        prefetch_ahead(w, x.sparse, position);
      }
      emissions_.score(w, x.token(position), &scores(position, 0));
    }
    add_end_scores(w, scores);
  }

  template <CompiledOnUse = void>
  void add_end_scores(Weights w, Matrix<double>& scores) const {
    for_each_end(scores.rows(), [&](int position, int first_weight) {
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

  /// Keeps the loads of the next tokens' weights in flight while `position` is scored.
  [[gnu::always_inline]] void prefetch_ahead(Weights w, const SparseRows& tokens,
                                             int position) const {
    for (int ahead = position == 0 ? 0 : position + 2;
         ahead < std::min(position + 3, tokens.rows()); ++ahead) {
      emissions_.sparse().prefetch_starts(tokens.row(ahead));
    }
    for (int ahead = position == 0 ? 0 : position + 1;
         ahead < std::min(position + 2, tokens.rows()); ++ahead) {
      emissions_.sparse().prefetch_rows(w, tokens.row(ahead));
    }
  }

  LabelScorer emissions_;
  WeightTable ends_;
  WeightTable label_pairs_;
  WeightTable steps_;
};

}  // namespace hades::detail
