// A block of the weight vector with one row per sparse feature and one column per label. Either
// every cell has a weight, or only chosen ones do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/feature_sink.hpp>
#include <hades/core/weights.hpp>
#include <hades/model/label_panel.hpp>

namespace hades {

/// Throws unless a model of `count` weights can be indexed by an int.
inline int checked_weight_count(double count) {
  require(count <= std::numeric_limits<int>::max(), "the model would have ", count,
          " weights; the limit is ", std::numeric_limits<int>::max());
  return static_cast<int>(count);
}

/// A set of (row, label) cells. Row r holds labels[starts[r]], ..., labels[starts[r + 1] - 1], in
/// increasing order.
struct PairSet {
  std::vector<int> starts{0};
  std::vector<int> labels;

  /// The cells that `for_each_pair(add)` names by calling add(row, label), repeats allowed. It is
  /// called twice.
  static PairSet collect(int rows, auto&& for_each_pair) {
    std::vector<std::size_t> ends(rows + 1);
    for_each_pair([&](int row, int /*label*/) { ++ends[row + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<int> by_row(ends.back());
    for_each_pair([&](int row, int label) { by_row[ends[row]++] = label; });

    PairSet pairs;
    std::vector<int> last_row_of(by_row.empty() ? 0 : std::ranges::max(by_row) + 1, -1);
    std::size_t next = 0;
    for (int row = 0; row < rows; ++row) {
      for (; next < ends[row]; ++next) {
        if (std::exchange(last_row_of[by_row[next]], row) != row) {
          pairs.labels.push_back(by_row[next]);
        }
      }
      std::sort(pairs.labels.begin() + pairs.starts.back(), pairs.labels.end());
      pairs.starts.push_back(static_cast<int>(pairs.labels.size()));
    }
    return pairs;
  }

  void validate(int rows, int label_count) const {
    require(std::ssize(starts) == rows + 1L && starts.front() == 0 &&
                starts.back() == std::ssize(labels) && std::ranges::is_sorted(starts),
            "a set of pairs does not describe ", rows, " rows");
    for (int row = 0; row < rows; ++row) {
      int previous = -1;
      for (int cell = starts[row]; cell < starts[row + 1]; ++cell) {
        require(labels[cell] > previous && labels[cell] < label_count, "row ", row,
                " of a set of pairs has label ", labels[cell],
                ", expected increasing labels below ", label_count);
        previous = labels[cell];
      }
    }
  }
};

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
    const int* const last = labels + pairs_->starts[row + 1];
    const int* const cell = std::lower_bound(labels + pairs_->starts[row], last, label);
    return cell != last && *cell == label ? offset_ + static_cast<int>(cell - labels) : -1;
  }

  /// scores[label] = base[label] + the sum of entry.value * weight(entry.index, label).
  /// `base` and `scores` may be the same array.
  void score(Weights w, std::span<const SparseEntry> entries, const double* base,
             double* scores) const {
    if (pairs_) {
      score_pairs(w.data() + offset_, entries, base, scores);
      return;
    }
    const std::ptrdiff_t stride = labels_;
    detail::for_each_panel(labels_, [&](auto sum, int first) {
      const double* const table = w.data() + offset_ + first;
      sum.load(base + first);
      for (const SparseEntry entry : entries) {
        sum.add(table + entry.index * stride, entry.value);
      }
      sum.store(scores + first);
    });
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

}  // namespace hades
