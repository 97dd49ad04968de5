// The emission and transition scores that a chain's weights give one sequence.
#pragma once

#include <span>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/model/detail/chain/layout.hpp>

namespace hades::detail {

/// The scores of one sequence: all that decoding needs. Its storage is reused from bind to bind.
class ChainScores {
 public:
  /// `layout` must outlive it.
  explicit ChainScores(const ChainLayout& layout) : layout_(&layout) {}

  /// The arguments stay alive and unchanged until the next `bind`.
  template <CompiledOnUse = void>
  void bind(Weights w, const Sequence& x) {
    row_maxima_.clear();
    layout_->score_emissions(w, x, emissions_);
    bind_transitions(w, x);
  }

  /// For a caller that fills in the emissions itself.
  void bind_transitions(Weights w, const Sequence& x) {
    weights_ = w;
    input_ = &x;
    shared_table_ = layout_->label_pairs().pairs() ? expand_label_pairs()
                                                   : w.data() + layout_->label_pairs().offset();
  }

  [[nodiscard]] int length() const { return emissions_.rows(); }
  [[nodiscard]] int labels() const { return layout_->labels(); }

  /// Of binding and decoding, in multiply-adds, going by the token in the middle.
  [[nodiscard]] double cost() const {
    constexpr double per_label_pair = 3;
    const double emissions =
        length() > 0 ? layout_->emissions().cost(input_->token(length() / 2)) : 0;
    return length() * (emissions + per_label_pair * labels() * labels());
  }

  /// One row per token. Callers may add a loss or a mask.
  [[nodiscard]] Matrix<double>& emissions() { return emissions_; }

  /// The table [previous][label] of the step into `position`; valid until the next call.
  template <CompiledOnUse = void>
  [[nodiscard]] const double* transitions(int position) {
    const std::span<const SparseEntry> features = input_->transitions.row(position);
    if (features.empty()) {
      return shared_table_;
    }
    step_table_.resize(labels(), labels());
    layout_->steps().score(weights_, features, shared_table_, step_table_.values().data());
    return step_table_.values().data();
  }

  /// The largest entry in each row of that table; empty if the step has a table of its own.
  template <CompiledOnUse = void>
  [[nodiscard]] std::span<const double> transition_maxima(int position) {
    if (!input_->transitions.row(position).empty()) {
      return {};
    }
    for (int previous = static_cast<int>(row_maxima_.size()); previous < labels(); ++previous) {
      row_maxima_.push_back(
          ConstVectorView<double>(shared_table_ + previous * labels(), labels()).maxCoeff());
    }
    return row_maxima_;
  }

  /// Throws if any score is not finite.
  template <CompiledOnUse = void>
  void validate() {
    const std::size_t table_size = std::size_t{1} * labels() * labels();
    validate_scores(emissions_.values());
    validate_scores({shared_table_, table_size});
    for (int position = 1; position < input_->transitions.rows(); ++position) {
      validate_scores({transitions(position), table_size});
    }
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
    if (expanded_table_.empty()) {
      expanded_table_.assign(labels(), labels());  // Cells without a weight stay zero.
    }
    for (int previous = 0; previous < labels(); ++previous) {
      for (int cell = pairs.starts[previous]; cell < pairs.starts[previous + 1]; ++cell) {
        expanded_table_(previous, pairs.labels[cell]) = weights[cell];
      }
    }
    return expanded_table_.values().data();
  }

  const ChainLayout* layout_;
  Weights weights_;
  const Sequence* input_ = nullptr;
  const double* shared_table_ = nullptr;
  Matrix<double> emissions_;
  Matrix<double> expanded_table_;
  Matrix<double> step_table_;
  std::vector<double> row_maxima_;  ///< Of the shared table; made on first use.
};

}  // namespace hades::detail
