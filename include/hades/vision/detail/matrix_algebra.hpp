// The operations on whole float matrices that features are made with.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <vector>

#include <hades/core/matrix.hpp>

namespace hades::detail {

/// result = left * right. Vision's products all come through here, so Eigen's kernel is compiled
/// once.
template <std::floating_point Scalar>
void multiply(const Matrix<Scalar>& left, const Matrix<Scalar>& right, Matrix<Scalar>& result) {
  result.assign(left.rows(), right.columns());
  if (!left.empty() && !right.empty()) {
    result.view().noalias() += left.view() * right.view();
  }
}

template <std::floating_point Scalar>
[[nodiscard]] Matrix<Scalar> product(const Matrix<Scalar>& left, const Matrix<Scalar>& right) {
  Matrix<Scalar> result;
  multiply(left, right, result);
  return result;
}

template <std::floating_point Scalar>
[[nodiscard]] Matrix<Scalar> transposed(const Matrix<Scalar>& matrix) {
  return Matrix<Scalar>(matrix.view().transpose());
}

template <std::floating_point Scalar>
[[nodiscard]] Matrix<Scalar> select_rows(const Matrix<Scalar>& matrix, std::span<const int> rows) {
  Matrix<Scalar> selected(static_cast<int>(rows.size()), matrix.columns());
  for (int index = 0; index < selected.rows(); ++index) {
    selected.row(index) = matrix.row(rows[index]);
  }
  return selected;
}

/// Matrices with equally many rows, joined from left to right.
template <std::floating_point Scalar>
[[nodiscard]] Matrix<Scalar> side_by_side(const std::vector<Matrix<Scalar>>& parts) {
  int columns = 0;
  for (const Matrix<Scalar>& part : parts) {
    columns += part.columns();
  }
  Matrix<Scalar> joined(parts.front().rows(), columns);
  int first = 0;
  for (const Matrix<Scalar>& part : parts) {
    joined.view().middleCols(first, part.columns()) = part.view();
    first += part.columns();
  }
  return joined;
}

/// Subtracts the mean row from every row, and returns it.
template <std::floating_point Scalar>
std::vector<Scalar> centre_rows(Matrix<Scalar>& rows) {
  std::vector<double> sum(rows.columns());
  for (int row = 0; row < rows.rows(); ++row) {
    view(sum) += rows.row(row).template cast<double>();
  }
  std::vector<Scalar> mean(sum.size());
  view(mean) = (view(sum) / std::max(1, rows.rows())).template cast<Scalar>();
  for (int row = 0; row < rows.rows(); ++row) {
    rows.row(row) -= view(mean);
  }
  return mean;
}

/// Gram-Schmidt. A row that depends on the earlier ones becomes zero. Returns the lengths that the
/// rows had left once the earlier ones were taken out.
template <std::floating_point Scalar>
std::vector<Scalar> orthonormalise(Matrix<Scalar>& rows) {
  std::vector<Scalar> lengths(rows.rows());
  for (int index = 0; index < rows.rows(); ++index) {
    auto row = rows.row(index);
    const Scalar length_before = row.norm();
    for (int earlier = 0; earlier < index; ++earlier) {
      row -= row.dot(rows.row(earlier)) * rows.row(earlier);
    }
    const Scalar length = row.norm();
    lengths[index] = length > 1e-5F * length_before ? length : 0;
    row *= lengths[index] > 0 ? 1 / length : 0;
  }
  return lengths;
}

}  // namespace hades::detail
