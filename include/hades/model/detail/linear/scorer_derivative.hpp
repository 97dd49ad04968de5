// Scores items with a LabelScorer, and carries the derivatives of the scores back to its weights.
//
// An item's features are first sorted, without branches, into two lists: rows of a padded copy of
// the weights, which take a few vector operations each, and single weights. The rows are those of
// the dense features, whose zeros so cost nothing, and of the sparse ones that have many labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/model/detail/likelihood_term.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>

namespace hades::detail {

/// A list of entries per item. A writer fills `room` beyond what it keeps.
class EntryLists {
 public:
  void clear() { ends_.assign(1, 0); }

  [[nodiscard]] SparseEntry* room(std::size_t count) {
    entries_.resize(std::max(entries_.size(), ends_.back() + count));
    return entries_.data() + ends_.back();
  }

  std::span<const SparseEntry> keep_until(const SparseEntry* end) {
    ends_.push_back(end - entries_.data());
    return (*this)[ends_.size() - 2];
  }

  std::span<const SparseEntry> operator[](std::size_t item) const {
    return {entries_.data() + ends_[item], entries_.data() + ends_[item + 1]};
  }

 private:
  std::vector<SparseEntry> entries_;
  std::vector<std::size_t> ends_;
};

class ScorerDerivative {
 public:
  explicit ScorerDerivative(const LabelScorer& scorer)
      : scorer_(&scorer), sparse_(&scorer.sparse()), labels_(scorer.labels()) {
    for (int feature = 0; sparse_->pairs() && feature < sparse_->rows(); ++feature) {
      const int first = sparse_->pairs()->starts[feature];
      const int cells = sparse_->pairs()->starts[feature + 1] - first;
      if (cells > few_cells && cells * label_lanes >= labels_) {
        places_.push_back({scorer.dense_features() + static_cast<int>(long_rows_.size()), -1});
        long_rows_.push_back(feature);
      } else {
        places_.push_back({first, cells});
        most_cells_ = std::max(most_cells_, cells);
      }
    }
    copy_ = WeightTable(0, scorer.dense_features() + static_cast<int>(long_rows_.size()),
                        aligned_width(labels_));
  }

  void start(Weights w, std::span<double> sum, Derivative derivative) {
    weights_ = w;
    sum_ = sum;
    derivative_ = derivative;
    copied_weights_.assign(copy_.rows(), aligned_width(labels_));
    copied_sum_.assign(copy_.rows(), aligned_width(labels_));
    scores_.assign(1, aligned_width(labels_));
    for_each_copied([&](int row, int label, int index) { copied_weights_(row, label) = w[index]; });
  }

  /// Forgets the items that were taken.
  void clear() {
    rows_.clear();
    cells_.clear();
  }

  void prefetch(std::span<const SparseEntry> entries) const {
    for (std::size_t index = 0; !places_.empty() && index < entries.size(); ++index) {
      prefetch_line(&places_[entries[index].index]);
    }
  }

  /// Takes in the next item. Taking several before scoring any hides the wait for their weights.
  void take(FeatureView x) {
    for (const SparseEntry cell : sort_features(x)) {
      prefetch_line(weights_.data() + sparse_->offset() + cell.index);
      prefetch_line(sparse_->pairs()->labels.data() + cell.index);
      prefetch_line(sum_.data() + sparse_->offset() + cell.index);
    }
  }

  /// Writes the scores of the item that was taken as number `item` since `clear`.
  void score(int item, FeatureView x, VectorView<double> scores) {
    double* const sum = scores_.values().data();
    padded_row(scores_, 0).setZero();
    copy_.score({copied_weights_.values().data(), copy_.end()}, rows_[item], sum, sum);
    if (sparse_->pairs()) {
      const int* const labels = sparse_->pairs()->labels.data();
      const double* const weights = weights_.data() + sparse_->offset();
      for (const SparseEntry cell : cells_[item]) {
        sum[labels[cell.index]] += cell.value * weights[cell.index];
      }
      scores = scores_.row(0).head(labels_);
    } else {
      sparse_->score(weights_, x.sparse, sum, scores.data());
    }
    if (scorer_->bias()) {
      scores += weights_.segment(sparse_->end(), labels_);
    }
  }

  /// Adds its derivative, given that by its scores.
  void add(int item, FeatureView x, const PaddedRow& by_score) {
    double* const sparse_sum = sum_.data() + sparse_->offset();
    add_to_rows(rows_[item], by_score.data(), copied_sum_.columns(), copied_sum_.values().data());
    if (sparse_->pairs()) {
      const int* const labels = sparse_->pairs()->labels.data();
      for (const SparseEntry cell : cells_[item]) {
        sparse_sum[cell.index] +=
            chain_factor(cell.value, derivative_) * by_score[labels[cell.index]];
      }
    } else {
      add_to_rows(x.sparse, by_score.data(), labels_, sparse_sum);
    }
    if (scorer_->bias()) {
      Eigen::ArrayXd::Map(sum_.data() + sparse_->end(), labels_) += by_score.head(labels_);
    }
  }

  void finish() {
    for_each_copied([&](int row, int label, int index) { sum_[index] += copied_sum_(row, label); });
  }

 private:
  static constexpr int few_cells = 4;

  /// A sparse feature's first cell and their number, or its row of the copy and -1.
  struct Place {
    int first = 0;
    int cells = 0;
  };

  /// Calls visit(row of the copy, label, index of the weight).
  void for_each_copied(auto&& visit) const {
    const int dense = scorer_->dense_features();
    for (int feature = 0; feature < dense; ++feature) {
      for (int label = 0; label < labels_; ++label) {
        visit(feature, label, label * dense + feature);
      }
    }
    for (int row = 0; row < std::ssize(long_rows_); ++row) {
      const auto& [starts, labels] = *sparse_->pairs();
      for (int cell = starts[long_rows_[row]]; cell < starts[long_rows_[row] + 1]; ++cell) {
        visit(dense + row, labels[cell], sparse_->offset() + cell);
      }
    }
  }

  /// Returns the single weights.
  std::span<const SparseEntry> sort_features(FeatureView x) {
    const auto sparse = sparse_->pairs() ? x.sparse : std::span<const SparseEntry>();
    SparseEntry* row = rows_.room(x.dense.size() + sparse.size());
    SparseEntry* cell = cells_.room(sparse.size() * most_cells_);
    for (int feature = 0; feature < std::ssize(x.dense); ++feature) {
      *row = {feature, x.dense[feature]};
      row += std::abs(row->value) > 0 ? 1 : 0;
    }
    const Place* const places = places_.data();
    for (const SparseEntry entry : sparse) {
      const Place place = places[entry.index];
      *row = {place.first, entry.value};
      row += place.cells < 0 ? 1 : 0;
      for (int next = 0; next < few_cells; ++next) {
        cell[next] = {place.first + next, entry.value};
      }
      for (int next = few_cells; next < place.cells; ++next) {
        cell[next] = {place.first + next, entry.value};
      }
      cell += std::max(0, place.cells);
    }
    rows_.keep_until(row);
    return cells_.keep_until(cell);
  }

  void add_to_rows(std::span<const SparseEntry> entries, const double* by_score, int width,
                   double* rows) const {
    for_each_panel(width, [&](auto panel, int first) {
      // Copies, since the stores might otherwise change them for all that the compiler knows.
      const Derivative derivative = derivative_;
      const std::ptrdiff_t stride = width;
      const double* const source = by_score + first;
      double* const table = rows;
      for (const SparseEntry entry : entries) {
        double* const row = table + entry.index * stride + first;
        panel.load(row);
        panel.add(source, chain_factor(entry.value, derivative));
        panel.store(row);
      }
    });
  }

  const LabelScorer* scorer_;
  const WeightTable* sparse_;
  int labels_;
  std::vector<Place> places_;   ///< Empty if the sparse table is full; it is then used as it is.
  std::vector<int> long_rows_;  ///< The sparse features that have a row in the copy.
  int most_cells_ = few_cells;
  WeightTable copy_;

  Weights weights_;
  std::span<double> sum_;
  Derivative derivative_ = Derivative::gradient;
  Matrix<double> copied_weights_;
  Matrix<double> copied_sum_;
  Matrix<double> scores_;
  EntryLists rows_;
  EntryLists cells_;
};

}  // namespace hades::detail
