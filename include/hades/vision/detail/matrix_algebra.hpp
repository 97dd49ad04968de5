// The operations on whole float matrices that features are made with.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hades/core/matrix.hpp>

namespace hades::detail {

/// result = left * right. Vision's products all come through here, so Eigen's kernel is compiled
/// once.
inline void multiply(const Matrix<float>& left, const Matrix<float>& right, Matrix<float>& result) {
  result.assign(left.rows(), right.columns());
  if (!left.empty() && !right.empty()) {
    result.view().noalias() += left.view() * right.view();
  }
}

[[nodiscard]] inline Matrix<float> product(const Matrix<float>& left, const Matrix<float>& right) {
  Matrix<float> result;
  multiply(left, right, result);
  return result;
}

[[nodiscard]] inline Matrix<float> transposed(const Matrix<float>& matrix) {
  return Matrix<float>(matrix.view().transpose());
}

[[nodiscard]] inline Matrix<float> select_rows(const Matrix<float>& matrix,
                                               std::span<const int> rows) {
  Matrix<float> selected(static_cast<int>(rows.size()), matrix.columns());
  for (int index = 0; index < selected.rows(); ++index) {
    selected.row(index) = matrix.row(rows[index]);
  }
  return selected;
}

/// Matrices with equally many rows, joined from left to right.
[[nodiscard]] inline Matrix<float> side_by_side(std::span<const Matrix<float>> parts) {
  int columns = 0;
  for (const Matrix<float>& part : parts) {
    columns += part.columns();
  }
  Matrix<float> joined(parts.front().rows(), columns);
  int first = 0;
  for (const Matrix<float>& part : parts) {
    joined.view().middleCols(first, part.columns()) = part.view();
    first += part.columns();
  }
  return joined;
}

/// Subtracts the mean row from every row, and returns it.
inline std::vector<float> centre_rows(Matrix<float>& rows) {
  std::vector<double> sum(rows.columns());
  for (int row = 0; row < rows.rows(); ++row) {
    view(sum) += rows.row(row).cast<double>();
  }
  std::vector<float> mean(sum.size());
  view(mean) = (view(sum) / std::max(1, rows.rows())).cast<float>();
  for (int row = 0; row < rows.rows(); ++row) {
    rows.row(row) -= view(mean);
  }
  return mean;
}

/// Gram-Schmidt. A row that depends on the earlier ones becomes zero. Returns the lengths that the
/// rows had left once the earlier ones were taken out.
inline std::vector<float> orthonormalise(Matrix<float>& rows) {
  std::vector<float> lengths(rows.rows());
  for (int index = 0; index < rows.rows(); ++index) {
    auto row = rows.row(index);
    const float length_before = row.norm();
    for (int earlier = 0; earlier < index; ++earlier) {
      row -= row.dot(rows.row(earlier)) * rows.row(earlier);
    }
    const float length = row.norm();
    lengths[index] = length > 1e-5F * length_before ? length : 0;
    row *= lengths[index] > 0 ? 1 / length : 0;
  }
  return lengths;
}

}  // namespace hades::detail
