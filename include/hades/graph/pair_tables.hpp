// The pairwise terms of an energy model: dense tables, Potts and truncated-linear terms. Rows are
// padded, and kept in both orientations, so that a message is a few vector operations either way.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>

namespace hades {

/// The energy of a state that no labelling may use.
template <std::floating_point Scalar>
inline constexpr Scalar forbidden = std::numeric_limits<Scalar>::infinity();

namespace detail {

/// The least energy of one term. It leaves room for sums, which must never reach minus infinity.
template <std::floating_point Scalar>
inline constexpr Scalar lowest_energy = std::numeric_limits<Scalar>::lowest() / Scalar{1e9};

/// The index of the first NaN or value below `lowest_energy`, or the size if there is none. That
/// usual case is one vectorised pass.
template <std::floating_point Scalar>
[[nodiscard]] std::size_t find_invalid_energy(std::span<const Scalar> energies) {
  const auto is_valid = [](Scalar value) { return value >= lowest_energy<Scalar>; };
  int faults = 0;
  for (const Scalar value : energies) {
    faults |= is_valid(value) ? 0 : 1;
  }
  return faults == 0 ? energies.size()
                     : std::ranges::find_if_not(energies, is_valid) - energies.begin();
}

/// The length of a stored row of `labels` values: a whole number of vector registers.
[[nodiscard]] constexpr int padded_width(int labels) {
  if (labels <= 4) {
    return labels <= 2 ? 2 : 4;
  }
  const int step = labels <= 32 ? 8 : 16;
  return (labels + step - 1) / step * step;
}

}  // namespace detail

/// One orientation of a table.
template <std::floating_point Scalar>
struct TableView {
  const Scalar* values = nullptr;  ///< Padded rows, or null for min(|row - column|, cap).
  int width = 0;                   ///< The padded length of a row.
  Scalar cap = 0;

  [[nodiscard]] bool is_dense() const { return values != nullptr; }
  [[nodiscard]] const Scalar* row(int index) const {
    return values + static_cast<std::size_t>(index) * width;
  }
  Scalar operator()(int row_index, int column) const {
    return is_dense() ? row(row_index)[column]
                      : std::min(static_cast<Scalar>(std::abs(row_index - column)), cap);
  }
};

/// A list of tables, numbered from 0 in the order of adding.
template <std::floating_point Scalar>
class PairTables {
 public:
  /// Forgets the tables and keeps their storage.
  void clear() {
    shapes_.clear();
    used_ = 0;
  }

  /// Adds the table `energy(row, column)`, whose entries may be `forbidden`. Returns its number.
  int add(int rows, int columns, std::invocable<int, int> auto&& energy) {
    const Shape shape = allocate(rows, columns);
    Scalar* straight = &values_[shape.start];
    Scalar* transposed = &values_[shape.transposed_start()];
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        const auto value = static_cast<Scalar>(energy(row, column));
        straight[static_cast<std::size_t>(row) * shape.width + column] = value;
        transposed[static_cast<std::size_t>(column) * shape.transposed_width + row] = value;
      }
    }
    const std::span<const Scalar> entries(straight, transposed);
    if (const auto fault = detail::find_invalid_energy(entries); fault < entries.size()) {
      fail("entry (", fault / shape.width, ", ", fault % shape.width, ") of table ", size(), " is ",
           entries[fault], ", expected an energy of at least ", detail::lowest_energy<Scalar>);
    }
    shapes_.push_back(shape);
    shapes_.back().forbids = std::ranges::count(entries, forbidden<Scalar>) > 0;
    return size() - 1;
  }

  template <class Derived>
  int add(const Eigen::DenseBase<Derived>& energies) {
    return add(static_cast<int>(energies.rows()), static_cast<int>(energies.cols()), energies);
  }

  /// Adds min(|row - column|, cap), which fits any label counts and takes O(labels) a message.
  int add_truncated_linear(Scalar cap) {
    require(cap >= 0, "the cap of a truncated-linear term is ", cap, ", expected at least 0");
    constexpr Scalar beyond_any_label = 1 << 30;
    shapes_.push_back({.cap = std::min(cap, beyond_any_label)});
    return size() - 1;
  }

  /// Adds the term that is 0 for equal labels and 1 otherwise.
  int add_potts() { return add_truncated_linear(1); }

  /// Adds a table of zeros, to be filled by `accumulate`.
  int add_zeros(int rows, int columns) {
    shapes_.push_back(allocate(rows, columns));
    return size() - 1;
  }

  /// table += weight * term. `straight` and `transposed` are the two orientations of the term.
  void accumulate(int table, Scalar weight, TableView<Scalar> straight,
                  TableView<Scalar> transposed) {
    const Shape& shape = shapes_[table];
    add_rows(&values_[shape.start], shape.rows, shape.width, weight, straight);
    add_rows(&values_[shape.transposed_start()], shape.columns, shape.transposed_width, weight,
             transposed);
  }

  [[nodiscard]] int size() const { return static_cast<int>(shapes_.size()); }

  /// The shape of a dense table; 0 for the others.
  [[nodiscard]] int rows(int table) const { return shapes_[table].rows; }
  [[nodiscard]] int columns(int table) const { return shapes_[table].columns; }

  /// Whether the table was added with a forbidden entry.
  [[nodiscard]] bool forbids(int table) const { return shapes_[table].forbids; }

  /// Valid until the next table is added.
  [[nodiscard]] TableView<Scalar> view(int table, bool transposed = false) const {
    const Shape& shape = shapes_[table];
    if (shape.rows == 0) {
      return {.cap = shape.cap};
    }
    return {values_.data() + (transposed ? shape.transposed_start() : shape.start),
            transposed ? shape.transposed_width : shape.width};
  }

 private:
  struct Shape {
    std::size_t start = 0;
    int rows = 0;
    int columns = 0;
    int width = 0;
    int transposed_width = 0;
    Scalar cap = 0;
    bool forbids = false;

    [[nodiscard]] std::size_t transposed_start() const {
      return start + static_cast<std::size_t>(rows) * width;
    }
  };

  Shape allocate(int rows, int columns) {
    require(rows >= 1 && columns >= 1, "table ", size(), " has ", rows, " x ", columns,
            " entries, expected at least 1 x 1");
    const Shape shape{used_, rows, columns, detail::padded_width(columns),
                      detail::padded_width(rows)};
    used_ = shape.transposed_start() + static_cast<std::size_t>(columns) * shape.transposed_width;
    values_.resize(std::max(values_.size(), used_));
    std::fill(values_.begin() + shape.start, values_.begin() + used_, Scalar{0});
    return shape;
  }

  static void add_rows(Scalar* sum, int rows, int width, Scalar weight, TableView<Scalar> term) {
    if (term.is_dense()) {
      const Eigen::Index count = Eigen::Index{rows} * width;
      VectorView<Scalar>(sum, count) += weight * ConstVectorView<Scalar>(term.values, count);
      return;
    }
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < width; ++column) {
        *sum++ += weight * term(row, column);
      }
    }
  }

  std::vector<Shape> shapes_;
  detail::AlignedVector<Scalar> values_;
  std::size_t used_ = 0;
};

}  // namespace hades
