// A block of the weight vector with one row per sparse feature and one column per label. Either
// every cell has a weight, or only chosen ones do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/detail/label_panel.hpp>
#include <hades/core/detail/prefetch.hpp>
#include <hades/core/feature_sink.hpp>
#include <hades/core/weights.hpp>
#include <hades/model/detail/validation.hpp>
#include <hades/model/pair_set.hpp>

namespace hades::detail {

class WeightTable {
 public:
  WeightTable() = default;

  /// The weights from `offset` on, row after row. Without `pairs` the table is full.
  WeightTable(int offset, int rows, int labels, std::optional<PairSet> pairs = {})
      : offset_(offset), rows_(rows), labels_(labels), pairs_(std::move(pairs)) {
    if (pairs_) {
      pairs_->validate(rows, labels);
    }
    const double cells = static_cast<double>(rows) * labels;
    const double size = pairs_ ? pairs_->starts.back() : cells;
    if (size == cells) {
      pairs_.reset();  // The same weights in the same order, scored faster.
    }
    end_ = checked_weight_count(offset + size);
  }

  [[nodiscard]] int offset() const { return offset_; }
  [[nodiscard]] int end() const { return end_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] const std::optional<PairSet>& pairs() const { return pairs_; }

  /// Where a cell's weight is, or -1 if it has none.
  [[nodiscard]] int index(int row, int label) const {
    if (!pairs_) {
      return offset_ + row * labels_ + label;
    }
    const int* const labels = pairs_->labels.data();
    int cell = pairs_->starts[row];
    int count = pairs_->starts[row + 1] - cell;
    // A binary search whose steps take no branch, since none could be foreseen.
    for (int half = count / 2; half > 0; half = count / 2) {
      cell += labels[cell + half] <= label ? half : 0;
      count -= half;
    }
    return count > 0 && labels[cell] == label ? offset_ + cell : -1;
  }

  /// scores[label] = base[label] + the sum of entry.value * weight(entry.index, label).
  /// `base` and `scores` may be the same array.
  template <CompiledOnUse = void>
  [[gnu::flatten]] void score(Weights w, std::span<const SparseEntry> entries, const double* base,
                              double* scores) const {
    if (pairs_) {
      score_pairs(w.data() + offset_, entries, base, scores);
      return;
    }
    const std::ptrdiff_t stride = labels_;
    for_each_panel(labels_, [&](auto sum, int first) {
      const double* const table = w.data() + offset_ + first;
      sum.load(base + first);
      for (const SparseEntry entry : entries) {
        sum.add(table + entry.index * stride, entry.value);
      }
      sum.store(scores + first);
    });
  }

  /// Start to load what `score` will read of a table that is not full: first where the entries'
  /// rows lie, and a little later the rows. Each read would otherwise wait for the one before.
  [[gnu::always_inline]] void prefetch_starts(std::span<const SparseEntry> entries) const {
    for (const SparseEntry entry : entries) {
      prefetch_line(&pairs_->starts[entry.index]);
    }
  }
  [[gnu::always_inline]] void prefetch_rows(Weights w, std::span<const SparseEntry> entries) const {
    for (const SparseEntry entry : entries) {
      const int first = pairs_->starts[entry.index];
      prefetch_line(pairs_->labels.data() + first);
      prefetch_line(w.data() + offset_ + first);
    }
  }

  /// Adds one cell's feature, if it has a weight.
  void add(int row, int label, double value, FeatureSink out) const {
    if (const int cell = index(row, label); cell >= 0) {
      out.add(cell, value);
    }
  }

  /// Adds the entries to one label's column.
  void add(std::span<const SparseEntry> entries, int label, FeatureSink out) const {
    if (!pairs_) {
      out.add(offset_ + label, entries, labels_);
      return;
    }
    for (const SparseEntry entry : entries) {
      add(entry.index, label, entry.value, out);
    }
  }

 private:
  void score_pairs(const double* table, std::span<const SparseEntry> entries, const double* base,
                   double* scores) const {
    if (base != scores) {
      std::copy_n(base, labels_, scores);
    }
    const int* const starts = pairs_->starts.data();
    const int* const labels = pairs_->labels.data();
    for (const SparseEntry entry : entries) {
      const double value = entry.value;
      for (int cell = starts[entry.index]; cell < starts[entry.index + 1]; ++cell) {
        scores[labels[cell]] += value * table[cell];
      }
    }
  }

  int offset_ = 0;
  int end_ = 0;
  int rows_ = 0;
  int labels_ = 0;
  std::optional<PairSet> pairs_;
};

}  // namespace hades::detail
