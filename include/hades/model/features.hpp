// The inputs of the multiclass, multilabel and chain models: dense features, sparse ones or both.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/core/matrix.hpp>
#include <hades/core/sparse_vector.hpp>

namespace hades {

/// The features of one item or token, stored elsewhere.
struct FeatureView {
  std::span<const float> dense{};
  std::span<const SparseEntry> sparse{};
};

/// The features of one item. Dense and sparse features are numbered apart, each from 0. Sparse
/// entries come in any order, and repeated ones add.
struct Features {
  std::vector<float> dense{};
  std::vector<SparseEntry> sparse{};

  operator FeatureView() const { return {dense, sparse}; }

  void prefetch() const {
    hades::detail::prefetch(dense);
    hades::detail::prefetch(sparse);
  }
};

/// Rows of sparse entries, one after another in memory.
class SparseRows {
 public:
  void add_row(std::span<const SparseEntry> row) {
    entries_.insert(entries_.end(), row.begin(), row.end());
    ends_.push_back(static_cast<int>(entries_.size()));
  }

  void reserve(std::size_t rows, std::size_t entries) {
    ends_.reserve(rows);
    entries_.reserve(entries);
  }

  [[nodiscard]] int rows() const { return static_cast<int>(ends_.size()); }
  [[nodiscard]] std::span<const SparseEntry> entries() const { return entries_; }

  void prefetch() const {
    hades::detail::prefetch(ends_);
    hades::detail::prefetch(entries_);
  }

  /// With no rows at all, every row reads as empty.
  [[nodiscard]] std::span<const SparseEntry> row(int index) const {
    if (ends_.empty()) {
      return {};
    }
    return {entries_.data() + (index == 0 ? 0 : ends_[index - 1]), entries_.data() + ends_[index]};
  }

 private:
  std::vector<SparseEntry> entries_;
  std::vector<int> ends_;
};

/// The input of a chain. Each member has one row per token, or no rows.
struct Sequence {
  Matrix<float> dense{};
  SparseRows sparse{};
  SparseRows transitions{};  ///< Row t describes the step from token t - 1 to t; row 0 is unused.

  [[nodiscard]] int length() const {
    return std::max({dense.rows(), sparse.rows(), transitions.rows()});
  }

  void prefetch() const {
    hades::detail::prefetch(dense.values());
    sparse.prefetch();
  }

  [[nodiscard]] FeatureView token(int position) const {
    const std::size_t width = dense.empty() ? 0 : dense.columns();
    return {dense.values().subspan(position * width, width), sparse.row(position)};
  }
};

}  // namespace hades
