// Products of two single-precision matrices. Unlike a general matrix product these can take a
// selection of rows, and pack nothing.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/detail/prefetch.hpp>
#include <hades/core/matrix.hpp>

namespace hades::detail {

/// A tile of Rows x Columns sums stays in registers while it runs along the rows.
template <int Rows, int Columns>
[[nodiscard]] inline Eigen::Matrix<float, Rows, Columns> tile_products(
    const std::array<const float*, Rows>& left, const std::array<const float*, Columns>& right,
    int length) {
  constexpr int lanes = std::max<int>(4, EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(float));
  using Packet = Eigen::Array<float, lanes, 1>;
  std::array<Packet, Rows * Columns> sums;
  sums.fill(Packet::Zero());
  int start = 0;
  for (; start + lanes <= length; start += lanes) {
#ifdef __GNUC__
#pragma GCC unroll 16
#endif
    for (int cell = 0; cell < Rows * Columns; ++cell) {
      sums[cell] +=
          Packet::Map(left[cell / Columns] + start) * Packet::Map(right[cell % Columns] + start);
    }
  }
  Eigen::Matrix<float, Rows, Columns> products;
#ifdef __GNUC__
#pragma GCC unroll 16
#endif
  for (int cell = 0; cell < Rows * Columns; ++cell) {
    products(cell / Columns, cell % Columns) = sums[cell].sum();
  }
  for (; start < length; ++start) {
    for (int cell = 0; cell < Rows * Columns; ++cell) {
      products(cell / Columns, cell % Columns) +=
          left[cell / Columns][start] * right[cell % Columns][start];
    }
  }
  return products;
}

/// Calls emit(i, j, <left.row(i), right.row(j)>) for each i in `rows` and every j.
inline void for_each_row_product(const Matrix<float>& left, std::span<const int> rows,
                                 const Matrix<float>& right,
                                 std::invocable<int, int, float> auto&& emit) {
  constexpr int tile_rows = 4;
  constexpr int tile_columns = 3;
  const int count = static_cast<int>(rows.size());
  for (int first_row = 0; first_row < count; first_row += tile_rows) {
    // A tile that overhangs repeats its last row or column.
    std::array<const float*, tile_rows> left_rows{};
    for (int row = 0; row < tile_rows; ++row) {
      left_rows[row] = left.row(rows[std::min(first_row + row, count - 1)]).data();
    }
    for (int row = first_row + tile_rows; row < std::min(count, first_row + 2 * tile_rows); ++row) {
      prefetch(left.values().subspan(std::size_t{1} * rows[row] * left.columns(), left.columns()));
    }
    for (int first_column = 0; first_column < right.rows(); first_column += tile_columns) {
      std::array<const float*, tile_columns> right_rows{};
      for (int column = 0; column < tile_columns; ++column) {
        right_rows[column] = right.row(std::min(first_column + column, right.rows() - 1)).data();
      }
      const auto products =
          tile_products<tile_rows, tile_columns>(left_rows, right_rows, right.columns());
      for (int row = 0; row < std::min(tile_rows, count - first_row); ++row) {
        for (int column = 0; column < std::min(tile_columns, right.rows() - first_column);
             ++column) {
          emit(rows[first_row + row], first_column + column, products(row, column));
        }
      }
    }
  }
}

/// out = left' * right. Eigen's product would add seconds to every file that includes a graph CRF.
template <CompiledOnUse = void>
void transposed_product(const Matrix<float>& left, const Matrix<float>& right, Matrix<float>& out) {
  constexpr int step = 4;  // Rows of `right` per load and store of a row of `out`.
  out.assign(left.columns(), right.columns());
  int row = 0;
  for (; row + step <= left.rows(); row += step) {
    for (int column = 0; column < left.columns(); ++column) {
      const auto term = [&](int ahead) {
        return left(row + ahead, column) * right.row(row + ahead);
      };
      out.row(column) += (term(0) + term(1)) + (term(2) + term(3));
    }
  }
  for (; row < left.rows(); ++row) {
    for (int column = 0; column < left.columns(); ++column) {
      out.row(column) += left(row, column) * right.row(row);
    }
  }
}

}  // namespace hades::detail
