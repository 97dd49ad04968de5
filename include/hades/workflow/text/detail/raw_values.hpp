// Training examples between reading and scaling.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/gather.hpp>
#include <hades/core/random.hpp>
#include <hades/io/attribute_sequence.hpp>
#include <hades/model/features.hpp>
#include <hades/workflow/text/detail/fit_scaling.hpp>

namespace hades::detail {

/// An item is one row of sparse features, and a sequence has one per token.
[[nodiscard]] inline int row_count(const Features& /*x*/) {
  return 1;
}
[[nodiscard]] inline int row_count(const Sequence& x) {
  return x.sparse.rows();
}
[[nodiscard]] inline std::span<const SparseEntry> sparse_row(const Features& x, int /*row*/) {
  return x.sparse;
}
[[nodiscard]] inline std::span<const SparseEntry> sparse_row(const Sequence& x, int row) {
  return x.sparse.row(row);
}

/// Examples hold floats, which would blur a column such as 1,700,000,000 +- 10 before it is
/// centred. So what each value lost is kept here, for this rank's examples, until they are scaled.
class RawValues {
 public:
  /// Call it for each example that is kept, in their order.
  void note(const AttributeSequence& source) {
    for (const AttributeSequence::Attribute& attribute : source.attributes()) {
      const auto remainder =
          static_cast<float>(attribute.value - static_cast<float>(attribute.value));
      if (remainder != 0) {
        remainders_.resize(count_);
        remainders_.push_back(remainder);
      }
      ++count_;
    }
  }

  /// Fits a scaling to the examples of all ranks, which have `rows` items or tokens together, and
  /// applies it. Every rank gets the same one, and it does not depend on their number.
  template <class Example>
  [[nodiscard]] FeatureScaling scale(std::vector<Example>& examples, int columns, double rows,
                                     const Group& group) {
    FeatureScaling scaling = fit_scaling(sample(examples, columns, rows, group));
    if (!scaling.changes_nothing()) {
      next_ = 0;
      for (Example& example : examples) {
        apply(scaling, example.input);
      }
    }
    return scaling;
  }

 private:
  template <class Example>
  ColumnSample sample(const std::vector<Example>& examples, int columns, double rows,
                      const Group& group) {
    // So many rows give a column's spread to a few percent. Sparse data affords more.
    constexpr double least_rows = 1000;
    constexpr double least_entries = 1 << 18;
    const double entries = group.total(static_cast<double>(count_));
    const double chance = std::max(least_rows / rows, least_entries / std::max(1.0, entries));
    ColumnSample own{.entries = {}, .largest = std::vector<double>(columns)};
    std::vector<double> sums(columns);  // Of one row, in which a column may repeat.
    next_ = 0;
    for (int index = 0; index < std::ssize(examples); ++index) {
      Random random(group.share().number(index));
      for_each_row(examples[index].input, [&](std::span<const SparseEntry> row) {
        const bool is_sampled = random.uniform() < chance;
        own.rows += is_sampled ? 1 : 0;
        for (const auto [column, value] : restore(row)) {
          sums[column] += value;
        }
        for (const SparseEntry entry : row) {
          const double value = std::exchange(sums[entry.index], 0);
          own.largest[entry.index] = std::max(own.largest[entry.index], std::abs(value));
          if (is_sampled && value != 0) {
            own.entries.push_back({entry.index, value});
          }
        }
      });
    }
    return group.size() > 1 ? joined(own, group) : own;
  }

  static ColumnSample joined(const ColumnSample& own, const Group& group) {
    ColumnSample all{.entries = {}, .rows = group.total(own.rows), .largest = own.largest};
    for (const std::vector<RawEntry>& entries : gather_arrays(group, own.entries)) {
      all.entries.insert(all.entries.end(), entries.begin(), entries.end());
    }
    for (const std::vector<double>& largest : gather_arrays(group, own.largest)) {
      view(all.largest) = view(all.largest).cwiseMax(view(largest));
    }
    return all;
  }

  static void for_each_row(const auto& x, auto&& visit) {
    for (int position = 0; position < row_count(x); ++position) {
      visit(sparse_row(x, position));
    }
  }

  void apply(const FeatureScaling& scaling, Features& x) {
    scaling.apply(restore(x.sparse), x.sparse);
  }

  void apply(const FeatureScaling& scaling, Sequence& x) {
    SparseRows scaled;
    scaled.reserve(x.sparse.rows(), x.sparse.entries().size());
    std::vector<SparseEntry> features;
    for_each_row(x, [&](std::span<const SparseEntry> row) {
      scaling.apply(restore(row), features);
      scaled.add_row(features);
    });
    x.sparse = std::move(scaled);
  }

  /// The exact values of the next row.
  std::span<const RawEntry> restore(std::span<const SparseEntry> row) {
    row_.clear();
    for (const auto [column, value] : row) {
      const double remainder = next_ < remainders_.size() ? remainders_[next_] : 0;
      row_.push_back({column, value + remainder});
      ++next_;
    }
    return row_;
  }

  std::vector<float> remainders_;  ///< Of all values up to the last that lost something.
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::vector<RawEntry> row_;
};

}  // namespace hades::detail
