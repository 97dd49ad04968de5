// Tables of energies as tables of factors, so that a sum-product message takes an exponential for
// each label and not for each pair of labels.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/core/matrix.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/inference/detail/messages/exponential.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class FactorCache {
 public:
  /// Stands for exp(lowest - weight * table), in padded rows whose padding is 1.
  struct Factors {
    Scalar weight = 0;  ///< Zero until the table is first asked for.
    Scalar lowest = 0;
    Scalar range = 0;  ///< Of the weighted entries that are not forbidden.
    bool forbids = false;
    std::size_t start = 0;
  };

  void clear() {
    tables_.clear();
    values_.clear();
  }

  /// A table is kept at the first weight that it is asked for, so the caller must check that. The
  /// reference lasts until the next call.
  const Factors& find(int number, TableView<Scalar> table, int rows, int columns, Scalar weight) {
    tables_.resize(std::max<std::size_t>(tables_.size(), number + 1));
    if (tables_[number].weight == 0) {
      tables_[number] = add(table, rows, columns, weight);
    }
    return tables_[number];
  }

  [[nodiscard]] const Scalar* values(const Factors& factors) const {
    return values_.data() + factors.start;
  }

 private:
  Factors add(TableView<Scalar> table, int rows, int columns, Scalar weight) {
    Factors factors{.weight = weight, .start = values_.size()};
    Scalar least = forbidden<Scalar>;
    Scalar most = -forbidden<Scalar>;
    for (int row = 0; row < rows; ++row) {
      for (const Scalar energy : std::span(table.row(row), columns)) {
        factors.forbids = factors.forbids || energy == forbidden<Scalar>;
        least = std::min(least, energy);
        most = energy < forbidden<Scalar> ? std::max(most, energy) : most;
      }
    }
    factors.lowest = weight * least;
    factors.range =
        factors.lowest < forbidden<Scalar> ? weight * (most - least) : forbidden<Scalar>;
    if (factors.range < safe_exponent<Scalar>) {
      const Eigen::Index size = Eigen::Index{rows} * table.width;
      values_.resize(factors.start + size);
      VectorView<Scalar> all(&values_[factors.start], size);
      all = exp_or_zero(weight * (least - ConstVectorView<Scalar>(table.values, size).array()));
      for (Eigen::Index first = 0; first < size; first += table.width) {
        std::fill_n(all.data() + first + columns, table.width - columns, Scalar{1});
      }
    }
    return factors;
  }

  std::vector<Factors> tables_;
  AlignedVector<Scalar> values_;
};

}  // namespace hades::detail
