// The inverse of a symmetric positive definite matrix.
#pragma once

#include <concepts>

#include <hades/core/matrix.hpp>
// After Eigen's core, which must come in with its warnings off.
#include <Eigen/Cholesky>

namespace hades::detail {

/// Only the lower triangle is read.
template <std::floating_point Scalar>
[[nodiscard]] Matrix<Scalar> positive_definite_inverse(const Matrix<Scalar>& matrix) {
  using Dense = Eigen::MatrixX<Scalar>;
  const Eigen::LLT<Dense> factors(matrix.view());
  Dense inverse = Dense::Identity(matrix.rows(), matrix.rows());
  factors.solveInPlace(inverse);
  return Matrix<Scalar>(inverse);
}

}  // namespace hades::detail
