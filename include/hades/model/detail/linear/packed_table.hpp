// A LabelScorer's weights, laid out for scoring many items at the same weights.
//
// An item's features are first sorted, without branches, into two lists: rows of a padded copy of
// the weights, which take a few vector operations each, and single weights. The rows are those of
// the dense features, whose zeros so cost nothing, and of the sparse ones that have many labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/model/detail/linear/label_scorer.hpp>

namespace hades::detail {

/// A list of entries per item. A writer fills `room` beyond what it keeps.
class EntryLists {
 public:
  void clear() { ends_.assign(1, 0); }

  void reserve(std::size_t items, std::size_t entries) {
    ends_.reserve(items + 1);
    entries_.resize(std::max(entries_.size(), entries));
  }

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
  std::vector<std::size_t> ends_{0};
};

/// The features of some items, as rows of the copy and as cells of the sparse table.
struct SortedItems {
  EntryLists rows;
  EntryLists cells;

  void clear() {
    rows.clear();
    cells.clear();
  }

  /// Makes about the room that so many items take.
  void reserve(std::size_t items, std::size_t features) {
    rows.reserve(items, features);
    cells.reserve(items, features);
  }
};

/// It holds no scorer and no weights but the copy, so every call is given the same ones.
template <std::floating_point Scalar>
class PackedTable {
 public:
  explicit PackedTable(const LabelScorer& scorer) {
    constexpr int labels_per_vector = 8;
    const WeightTable& sparse = scorer.sparse();
    for (int feature = 0; sparse.pairs() && feature < sparse.rows(); ++feature) {
      const int first = sparse.pairs()->starts[feature];
      const int cells = sparse.pairs()->starts[feature + 1] - first;
      if (cells > few_cells && cells * labels_per_vector >= scorer.labels()) {
        places_.push_back({scorer.dense_features() + static_cast<int>(long_rows_.size()), -1});
        long_rows_.push_back(feature);
      } else {
        places_.push_back({first, cells});
        most_cells_ = std::max(most_cells_, cells);
      }
    }
    shape_ = WeightTable(0, scorer.dense_features() + static_cast<int>(long_rows_.size()),
                         padded_width(scorer.labels()));
    copy_.assign(shape_.rows(), padded_width(scorer.labels()));
  }

  [[nodiscard]] const Matrix<Scalar>& copy() const { return copy_; }

  void copy_weights(const LabelScorer& scorer, Weights w) {
    for_each_copied(scorer, [&](int row, int label, int index) { copy_(row, label) = w[index]; });
  }

  /// Calls visit(row of the copy, label, index of the weight).
  void for_each_copied(const LabelScorer& scorer,
                       std::invocable<int, int, int> auto&& visit) const {
    const int dense = scorer.dense_features();
    for (int feature = 0; feature < dense; ++feature) {
      for (int label = 0; label < scorer.labels(); ++label) {
        visit(feature, label, label * dense + feature);
      }
    }
    for (int row = 0; row < std::ssize(long_rows_); ++row) {
      const auto& [starts, labels] = *scorer.sparse().pairs();
      for (int cell = starts[long_rows_[row]]; cell < starts[long_rows_[row] + 1]; ++cell) {
        visit(dense + row, labels[cell], scorer.sparse().offset() + cell);
      }
    }
  }

  void prefetch(std::span<const SparseEntry> entries) const {
    for (std::size_t index = 0; !places_.empty() && index < entries.size(); ++index) {
      prefetch_line(&places_[entries[index].index]);
    }
  }

  /// Appends an item to `items`, and returns its cells. Taking several before scoring any hides the
  /// wait for their weights.
  std::span<const SparseEntry> take(const LabelScorer& scorer, Weights w, FeatureView x,
                                    SortedItems& items) const {
    const std::span<const SparseEntry> cells = sort_features(x, items);
    for (const SparseEntry cell : cells) {
      prefetch_line(w.data() + scorer.sparse().offset() + cell.index);
      prefetch_line(scorer.sparse().pairs()->labels.data() + cell.index);
    }
    return cells;
  }

  /// Writes the scores of `x`, which is number `item` of `items`. `sum` is a padded row of scratch.
  void score(const LabelScorer& scorer, Weights w, FeatureView x, const SortedItems& items,
             int item, VectorView<Scalar> sum, VectorView<Scalar> scores) const {
    const WeightTable& sparse = scorer.sparse();
    sum.setZero();
    shape_.score({copy_.values().data(), shape_.end()}, items.rows[item], sum.data(), sum.data());
    if (sparse.pairs()) {
      const int* const labels = sparse.pairs()->labels.data();
      const double* const weights = w.data() + sparse.offset();
      for (const SparseEntry cell : items.cells[item]) {
        sum[labels[cell.index]] += cell.value * weights[cell.index];
      }
      scores = sum.head(scorer.labels());
    } else {
      sparse.score(w, x.sparse, sum.data(), scores.data());
    }
    if (scorer.bias()) {
      scores += ConstVectorView<Scalar>(w.data() + sparse.end(), scorer.labels());
    }
  }

 private:
  static constexpr int few_cells = 4;

  /// A sparse feature's first cell and their number, or its row of the copy and -1.
  struct Place {
    int first = 0;
    int cells = 0;
  };

  std::span<const SparseEntry> sort_features(FeatureView x, SortedItems& items) const {
    const auto sparse = places_.empty() ? std::span<const SparseEntry>() : x.sparse;
    SparseEntry* row = items.rows.room(x.dense.size() + sparse.size());
    SparseEntry* cell = items.cells.room(sparse.size() * most_cells_);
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
    items.rows.keep_until(row);
    return items.cells.keep_until(cell);
  }

  std::vector<Place> places_;   ///< Empty if the sparse table is full; it is then used as it is.
  std::vector<int> long_rows_;  ///< The sparse features that have a row in the copy.
  int most_cells_ = few_cells;
  WeightTable shape_;  ///< Of the copy.
  Matrix<Scalar> copy_;
};

}  // namespace hades::detail
