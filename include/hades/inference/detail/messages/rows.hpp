// Arithmetic on padded rows of energies, one value per label. Where all rows of a model have one
// small width, that width is a compile-time constant and a row lives in vector registers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/core/detail/eigen.hpp>
#include <hades/graph/pairwise_model.hpp>

namespace hades::detail {

/// Subtracting min(x, largest_finite) in place of x keeps a forbidden state forbidden, where
/// infinity minus infinity would be NaN.
template <class Scalar>
inline constexpr Scalar largest_finite = std::numeric_limits<Scalar>::max();

/// The least value of a padded row. It folds the row in halves, which stays in vector registers;
/// Eigen 3.4's minCoeff goes through memory and takes longer than the rest of a Potts message.
template <class Row>
[[nodiscard]] auto least_of(const Row& row) {
  constexpr int width = Row::SizeAtCompileTime;
  constexpr int block = 8;
  if constexpr (width == 1) {
    return row[0];
  } else if constexpr (width == 2 || width == 4 || width == 8 || width == 16 || width == 32) {
    return least_of(row.template head<width / 2>().min(row.template tail<width / 2>()).eval());
  } else {
    if constexpr (width == Eigen::Dynamic) {
      if (row.size() < block) {
        return least_of(row.template head<2>().min(row.template tail<2>()).eval());
      }
    }
    Eigen::Array<typename Row::Scalar, block, 1> least = row.template head<block>();
    for (Eigen::Index start = block; start < row.size(); start += block) {
      least = least.min(row.template segment<block>(start));
    }
    return least_of(least);
  }
}

/// The temporaries that may be in use at once.
enum class Temporary { belief, cavity, message, spread, sum, count };

/// Views and temporaries for the rows of one model. `Width` may be Eigen::Dynamic.
template <std::floating_point Scalar, int Width>
class Rows {
 public:
  using Array = Eigen::Array<Scalar, Width, 1>;
  static constexpr bool is_fixed = Width != Eigen::Dynamic;

  Rows(const PairwiseModel<Scalar>& model, AlignedVector<Scalar>& scratch)
      : model_(&model), widest_(padded_width(model.max_label_count())) {
    const std::size_t rows = static_cast<std::size_t>(Temporary::count) + 1;
    scratch.resize(rows * widest_);
    scratch_ = scratch.data();
    for (int label = 0; label < widest_; ++label) {
      scratch_[label] = static_cast<Scalar>(label);
    }
  }

  [[nodiscard]] int labels(int node) const {
    const int count = model_->label_count(node);
    return is_fixed ? std::min(count, Width) : count;  // The limit lets short loops unroll.
  }
  [[nodiscard]] int width(int node) const { return is_fixed ? Width : padded_width(labels(node)); }

  static Eigen::Map<Array> at(Scalar* values, Eigen::Index width) { return {values, width}; }
  static Eigen::Map<const Array> at(const Scalar* values, Eigen::Index width) {
    return {values, width};
  }

  [[nodiscard]] auto unary(int node) const { return at(model_->padded_unary(node), width(node)); }

  /// 0, 1, 2, ...
  [[nodiscard]] auto indices(Eigen::Index width) const { return at(scratch_, width); }

  /// An uninitialised row.
  [[nodiscard]] auto temporary(Temporary which, Eigen::Index width) const {
    if constexpr (is_fixed) {
      return Array();
    } else {
      return at(scratch_ + (static_cast<std::size_t>(which) + 1) * widest_, width);
    }
  }

  /// sum += weight * table(label, .)
  void add_table_row(auto& sum, Scalar weight, TableView<Scalar> table, int label) const {
    if (table.is_dense()) {
      sum += weight * at(table.row(label), sum.size());
    } else {
      sum += weight * (indices(sum.size()) - static_cast<Scalar>(label)).abs().min(table.cap);
    }
  }

  /// The lowest label of least energy; 0 if all are forbidden. To stay in vector registers, any
  /// excess over the minimum is blown up beyond every index, and the least excess + index is taken.
  [[nodiscard]] int best_label(const auto& energies) const {
    constexpr Scalar huge = largest_finite<Scalar>;
    const Scalar least = least_of(energies);
    if (least == forbidden<Scalar>) {
      return 0;
    }
    auto keys = temporary(Temporary::spread, energies.size());
    keys = (energies - least) * huge * huge + indices(energies.size());
    return static_cast<int>(least_of(keys));
  }

 private:
  const PairwiseModel<Scalar>* model_;
  Scalar* scratch_ = nullptr;
  int widest_;
};

/// Calls `work(rows)` for the first of `Widths` that suits the model, else for dynamic rows.
template <int... Widths, class Scalar>
void with_rows_among(const PairwiseModel<Scalar>& model, AlignedVector<Scalar>& scratch,
                     auto&& work) {
  const auto attempt = [&]<int Width>(std::integral_constant<int, Width>) {
    return model.common_width() == Width && (work(Rows<Scalar, Width>(model, scratch)), true);
  };
  if (!(attempt(std::integral_constant<int, Widths>{}) || ...)) {
    work(Rows<Scalar, Eigen::Dynamic>(model, scratch));
  }
}

/// Calls `work(rows)` with the fastest rows for the model. Each width costs compile time, so
/// double, which serves mostly models of mixed label counts, has fewer.
template <class Scalar>
void with_rows(const PairwiseModel<Scalar>& model, AlignedVector<Scalar>& scratch, auto&& work) {
  if constexpr (std::same_as<Scalar, float>) {
    with_rows_among<2, 4, 8, 16, 24, 32>(model, scratch, work);
  } else {
    with_rows_among<2>(model, scratch, work);
  }
}

}  // namespace hades::detail
