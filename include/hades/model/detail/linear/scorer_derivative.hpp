// Scores items with a LabelScorer, and carries the derivatives of the scores back to its weights.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include <hades/model/detail/likelihood_term.hpp>
#include <hades/model/detail/linear/packed_table.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class ScorerDerivative {
 public:
  explicit ScorerDerivative(const LabelScorer& scorer)
      : scorer_(&scorer), table_(scorer), scratch_(1, table_.copy().columns()) {}

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    weights_ = w;
    sum_ = sum;
    derivative_ = derivative;
    table_.copy_weights(*scorer_, w);
    copied_sum_.assign(table_.copy().rows(), table_.copy().columns());
  }

  /// Forgets the items that were taken.
  void clear() { items_.clear(); }

  void prefetch(std::span<const SparseEntry> entries) const { table_.prefetch(entries); }

  /// Takes in the next item. Taking several before scoring any hides the wait for their weights.
  void take(FeatureView x) {
    for (const SparseEntry cell : table_.take(*scorer_, weights_, x, items_)) {
      prefetch_line(sum_.data() + scorer_->sparse().offset() + cell.index);
    }
  }

  /// Writes the scores of the item that was taken as number `item` since `clear`.
  void score(int item, FeatureView x, VectorView<Scalar> scores) {
    table_.score(*scorer_, weights_, x, items_, item, scratch_.row(0), scores);
  }

  /// Adds its derivative, given that by its scores.
  void add(int item, FeatureView x, const PaddedRow<Scalar>& by_score) {
    const WeightTable& sparse = scorer_->sparse();
    const int labels = scorer_->labels();
    double* const sparse_sum = sum_.data() + sparse.offset();
    add_to_rows(items_.rows[item], by_score.data(), copied_sum_.columns(),
                copied_sum_.values().data());
    if (sparse.pairs()) {
      const int* const label_of = sparse.pairs()->labels.data();
      for (const SparseEntry cell : items_.cells[item]) {
        sparse_sum[cell.index] +=
            chain_factor(cell.value, derivative_) * by_score[label_of[cell.index]];
      }
    } else {
      add_to_rows(x.sparse, by_score.data(), labels, sparse_sum);
    }
    if (scorer_->bias()) {
      Eigen::ArrayX<Scalar>::Map(sum_.data() + sparse.end(), labels) += by_score.head(labels);
    }
  }

  void finish() {
    table_.for_each_copied(
        *scorer_, [&](int row, int label, int index) { sum_[index] += copied_sum_(row, label); });
  }

 private:
  [[gnu::flatten]] void add_to_rows(std::span<const SparseEntry> entries, const Scalar* by_score,
                                    int width, Scalar* rows) const {
    for_each_panel(width, [&](auto panel, int first) {
      // Copies, since the stores might otherwise change them for all that the compiler knows.
      const Derivative derivative = derivative_;
      const std::ptrdiff_t stride = width;
      const Scalar* const source = by_score + first;
      Scalar* const table = rows;
      for (const SparseEntry entry : entries) {
        Scalar* const row = table + entry.index * stride + first;
        panel.load(row);
        panel.add(source, chain_factor(entry.value, derivative));
        panel.store(row);
      }
    });
  }

  const LabelScorer* scorer_;
  PackedTable<Scalar> table_;
  Matrix<Scalar> scratch_;
  Matrix<Scalar> copied_sum_;
  SortedItems items_;

  Weights weights_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
};

}  // namespace hades::detail
