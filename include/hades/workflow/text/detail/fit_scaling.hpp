// Chooses a scale for each column of the training data, so that none counts for more or less
// because of its unit, its offset or a few outliers.
//
// In a table, each column is standardised by itself. In a bag of words or the like, many sparse
// columns share a unit and their ratios carry meaning, so only those that stand out are changed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/workflow/text/feature_scaling.hpp>

namespace hades::detail {

/// The values other than zero in some rows of the data, and each column's largest in all of them.
struct ColumnSample {
  std::vector<RawEntry> entries;
  double rows = 0;
  std::vector<double> largest;  ///< In absolute value.
};

/// What the sample says of one column.
class ColumnSummary {
 public:
  /// So many spreads from the middle, outliers begin. In a normal column it is 5 standard
  /// deviations.
  static constexpr double reach = 3;

  /// `values` ascend, and must outlive this.
  ColumnSummary(std::span<const double> values, double rows, double largest)
      : values_(values), zeros_(std::max(0.0, rows - values.size())), largest_(largest) {}

  [[nodiscard]] double count() const { return static_cast<double>(values_.size()); }
  [[nodiscard]] double largest() const { return largest_; }

  /// Whether it holds nothing but 0 and 1 or -1, so that it has no unit.
  [[nodiscard]] bool is_binary() const { return largest_ == 0 || (largest_ == 1 && is_flag()); }

  /// Whether centring it at most doubles its entries. A flag stays one.
  [[nodiscard]] bool may_be_centred() const { return count() >= zeros_ && !is_flag(); }

  /// The median size of the values that are not zero.
  [[nodiscard]] double typical_size() const { return distance_quantile(0, 0.5); }

  /// How far the values reach from their middle, without the farthest tenth.
  [[nodiscard]] double spread() const { return distance_quantile(middle(), inlier_share); }

  /// The scale that limits outliers, and gives the other values a root mean square of `target`:
  /// around their mean if the column may be centred, and else where they are not zero.
  [[nodiscard]] ColumnScale standardising(double target) const {
    const double origin = middle();
    const double unit = spread();
    ColumnScale scale{
        .factor = target / unit, .lowest = origin - reach * unit, .highest = origin + reach * unit};
    double inliers = 0;
    double sum = 0;
    double squares = 0;
    const auto add = [&](double value, double times) {
      if (value >= scale.lowest && value <= scale.highest) {
        const double distance = (value - origin) / unit;
        inliers += times;
        sum += times * distance;
        squares += times * distance * distance;
      }
    };
    std::ranges::for_each(values_, [&](double value) { add(value, 1); });
    if (may_be_centred()) {
      add(0, zeros_);
      scale.centre = origin + unit * sum / inliers;
      squares -= sum * sum / inliers;
    }
    if (squares > 0) {
      scale.factor /= std::sqrt(squares / inliers);
    }
    return scale;
  }

 private:
  static constexpr double inlier_share = 0.9;

  [[nodiscard]] bool is_flag() const {
    return values_.empty() || values_.front() == values_.back();
  }

  /// The median, zeros included, of a column that may be centred; otherwise 0.
  [[nodiscard]] double middle() const {
    const double last = count() + zeros_ - 1;
    return may_be_centred() ? (value_at(std::floor(last / 2)) + value_at(std::ceil(last / 2))) / 2
                            : 0;
  }

  /// In the order of all values, zeros included.
  [[nodiscard]] double value_at(double place) const {
    const auto negatives = std::ranges::lower_bound(values_, 0.0) - values_.begin();
    if (place < negatives) {
      return values_[static_cast<std::size_t>(place)];
    }
    return place < negatives + zeros_ ? 0 : values_[static_cast<std::size_t>(place - zeros_)];
  }

  /// Of the distances from `origin` that are not zero. Leaving those out keeps it positive where
  /// most values are the same.
  [[nodiscard]] double distance_quantile(double origin, double share) const {
    std::vector<double> distances(origin != 0 ? static_cast<std::size_t>(zeros_) : 0,
                                  std::abs(origin));
    for (const double value : values_) {
      if (value != origin) {
        distances.push_back(std::abs(value - origin));
      }
    }
    if (distances.empty()) {
      return largest_;
    }
    const auto place = distances.begin() + static_cast<long>(share * (distances.size() - 1));
    std::ranges::nth_element(distances, place);
    return *place;
  }

  std::span<const double> values_;
  double zeros_;
  double largest_;
};

/// The unit that the many sparse columns of a bag share.
class SharedUnit {
 public:
  /// Nothing if the data is a table.
  static std::optional<SharedUnit> find(std::span<const ColumnSummary> columns, double rows) {
    constexpr std::size_t fewest_columns = 32;
    constexpr double least_agreement = 0.8;  // The share of the entries that are near the median.
    constexpr double near = 4;
    std::vector<std::pair<double, double>> sizes;  // With the number of entries.
    double entries = 0;
    for (const ColumnSummary& column : columns) {
      if (column.count() > 0 && !column.is_binary() && !column.may_be_centred()) {
        sizes.emplace_back(column.typical_size(), column.count());
        entries += column.count();
      }
    }
    if (sizes.size() < fewest_columns) {
      return std::nullopt;
    }
    std::ranges::sort(sizes);
    auto median = sizes.begin();
    for (double below = median->second; below < entries / 2; below += median->second) {
      ++median;
    }
    double agreeing = 0;
    for (const auto& [size, count] : sizes) {
      agreeing += size >= median->first / near && size <= median->first * near ? count : 0;
    }
    if (agreeing < least_agreement * entries) {
      return std::nullopt;
    }
    return SharedUnit(median->first, std::max(1.0, entries / rows));
  }

  [[nodiscard]] double factor() const { return factor_; }

  /// The scale of a column for which the shared factor will not do.
  [[nodiscard]] std::optional<ColumnScale> own_scale(const ColumnSummary& column) const {
    // In multiples of the shared size. Words' counts and tf-idf weights lie well within these.
    constexpr double least_spread = 1.0 / 8;
    constexpr double most_size = 16;
    constexpr double most_value = 64;
    if (column.spread() < least_spread * size_ || column.typical_size() > most_size * size_) {
      return column.standardising(size_ * factor_);
    }
    if (column.largest() > most_value * size_) {
      const double usual =
          std::clamp(column.typical_size() + column.spread(), size_, most_size * size_);
      const double limit = ColumnSummary::reach * usual;
      return ColumnScale{.factor = factor_, .lowest = -limit, .highest = limit};
    }
    return std::nullopt;
  }

 private:
  /// Biases and transitions are features of size 1. They stay in proportion unless the entries are
  /// far above 1, or whole rows are far below it.
  SharedUnit(double size, double entries_per_row) : size_(size) {
    constexpr double far = 16;
    const double row_length = size * std::sqrt(entries_per_row);
    if (size > far) {
      factor_ = 1 / size;
    } else if (row_length < 1 / far) {
      factor_ = 1 / row_length;
    }
  }

  double size_;
  double factor_ = 1;
};

/// The result does not depend on the order of the sample's entries.
[[nodiscard]] inline FeatureScaling fit_scaling(const ColumnSample& sample) {
  const int column_count = static_cast<int>(sample.largest.size());
  std::vector<std::size_t> starts(column_count + 1);
  for (const RawEntry entry : sample.entries) {
    ++starts[entry.column];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<double> values(sample.entries.size());
  for (const RawEntry entry : sample.entries) {
    values[--starts[entry.column]] = entry.value;
  }
  std::vector<ColumnSummary> columns;
  for (int column = 0; column < column_count; ++column) {
    const auto own = std::span(values).first(starts[column + 1]).subspan(starts[column]);
    std::ranges::sort(own);
    columns.emplace_back(own, sample.rows, sample.largest[column]);
  }

  const std::optional<SharedUnit> unit = SharedUnit::find(columns, sample.rows);
  const double shared_factor = unit ? unit->factor() : 1;
  std::vector<int> scaled_columns;
  std::vector<ColumnScale> scales;
  for (int column = 0; column < column_count; ++column) {
    std::optional<ColumnScale> scale;
    if (!columns[column].is_binary()) {
      scale = unit ? unit->own_scale(columns[column]) : columns[column].standardising(1);
    } else if (shared_factor != 1) {
      scale.emplace();
    }
    if (scale) {
      scaled_columns.push_back(column);
      scales.push_back(*scale);
    }
  }
  return {shared_factor, std::move(scaled_columns), std::move(scales)};
}

}  // namespace hades::detail
