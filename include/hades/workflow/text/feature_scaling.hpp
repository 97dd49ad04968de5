// The change of units between a text file's values and a model's features.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/sparse_vector.hpp>
#include <hades/io/json.hpp>

namespace hades {

namespace detail {

/// One attribute of an item or token, as exact as the file gave it.
struct RawEntry {
  int column = 0;
  double value = 0;
};

/// A column's feature is (value - centre) * factor, with the value kept within its limits.
struct ColumnScale {
  double centre = 0;
  double factor = 1;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  [[nodiscard]] float operator()(double value) const {
    return static_cast<float>(unlimited(std::clamp(value, lowest, highest)));
  }
  [[nodiscard]] double unlimited(double value) const { return (value - centre) * factor; }
};

}  // namespace detail

/// Some columns have a scale of their own, and all others share a factor.
class FeatureScaling {
 public:
  /// The scaling "none".
  FeatureScaling() = default;

  /// The scaling "auto", in which `columns[i]` has `scales[i]`. The columns must ascend.
  FeatureScaling(double shared_factor, std::vector<int> columns,
                 std::vector<detail::ColumnScale> scales)
      : is_fitted_(true),
        shared_{.factor = shared_factor},
        columns_(std::move(columns)),
        scales_(std::move(scales)),
        places_(columns_.empty() ? 0 : columns_.back() + 1) {
    for (int index = 0; index < std::ssize(columns_); ++index) {
      Place& place = places_[columns_[index]];
      place.scale = index;
      if (scales_[index].centre != 0) {
        place.among_centred = static_cast<int>(centred_.size());
        centred_.push_back(columns_[index]);
      }
    }
  }

  [[nodiscard]] std::string name() const { return is_fitted_ ? "auto" : "none"; }
  [[nodiscard]] bool changes_nothing() const { return columns_.empty() && shared_.factor == 1; }

  [[nodiscard]] const detail::ColumnScale& of(int column) const {
    const int scale = place_of(column).scale;
    return scale == none ? shared_ : scales_[scale];
  }

  /// Replaces `features` by those of `raw`, whose repeated columns add. A centred column is among
  /// them even where it is absent, since its zero is then a value like any other.
  void apply(std::span<const detail::RawEntry> raw, std::vector<SparseEntry>& features) const {
    features.clear();
    features.reserve(std::max(raw.size(), centred_.size()));
    std::vector<double> centred_values(centred_.size());
    std::vector<detail::RawEntry> uncentred;
    for (const detail::RawEntry entry : raw) {
      const Place place = place_of(entry.column);
      if (place.among_centred != none) {
        centred_values[place.among_centred] += entry.value;
      } else if (place.scale != none) {
        uncentred.push_back(entry);
      } else {
        features.push_back({entry.column, shared_(entry.value)});
      }
    }
    std::ranges::sort(uncentred, {}, &detail::RawEntry::column);
    for (auto next = uncentred.begin(); next != uncentred.end();) {
      const int column = next->column;
      double value = 0;
      for (; next != uncentred.end() && next->column == column; ++next) {
        value += next->value;
      }
      features.push_back({column, of(column)(value)});
    }
    for (std::size_t index = 0; index < centred_.size(); ++index) {
      features.push_back({centred_[index], of(centred_[index])(centred_values[index])});
    }
  }

  /// Null for "none".
  [[nodiscard]] Json save() const {
    if (!is_fitted_) {
      return {};
    }
    return {{"factor", shared_.factor}, {"columns", pack(columns_)}, {"scales", pack(scales_)}};
  }

  [[nodiscard]] static FeatureScaling load(const Json& saved, int column_count) {
    if (saved.is_null()) {
      return {};
    }
    const detail::ColumnScale shared{.factor = saved.at("factor").get<double>()};
    std::vector<int> columns = unpack<int>(saved.at("columns"));
    std::vector<detail::ColumnScale> scales = unpack<detail::ColumnScale>(saved.at("scales"));
    const auto is_sound = [](const detail::ColumnScale& scale) {
      return std::isfinite(scale.centre) && std::isfinite(scale.factor) && scale.factor > 0 &&
             scale.lowest <= scale.highest;
    };
    const bool are_columns =
        columns.empty() ||
        (std::ranges::is_sorted(columns) && columns.front() >= 0 && columns.back() < column_count);
    require(are_columns && columns.size() == scales.size() && is_sound(shared) &&
                std::ranges::all_of(scales, is_sound),
            "the scaling of the features is out of range");
    return {shared.factor, std::move(columns), std::move(scales)};
  }

 private:
  static constexpr int none = -1;

  struct Place {
    int scale = none;
    int among_centred = none;
  };

  [[nodiscard]] Place place_of(int column) const {
    return column < std::ssize(places_) ? places_[column] : Place{};
  }

  bool is_fitted_ = false;
  detail::ColumnScale shared_;
  std::vector<int> columns_;
  std::vector<detail::ColumnScale> scales_;
  std::vector<Place> places_;  ///< Of each column up to the last with a scale of its own.
  std::vector<int> centred_;
};

}  // namespace hades
