// Dense storage. It lives in std::vector and is seen through Eigen maps, so that files compiled
// with different vector instructions can pass it to each other.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/detail/aligned_vector.hpp>
#include <hades/core/detail/eigen.hpp>

namespace hades {

template <class Scalar>
using VectorView = Eigen::Map<Eigen::Matrix<Scalar, Eigen::Dynamic, 1>>;
template <class Scalar>
using ConstVectorView = Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, 1>>;

template <class Scalar>
[[nodiscard]] VectorView<Scalar> view(std::vector<Scalar>& values) {
  return {values.data(), std::ssize(values)};
}
template <class Scalar>
[[nodiscard]] ConstVectorView<Scalar> view(const std::vector<Scalar>& values) {
  return {values.data(), std::ssize(values)};
}

/// A row-major matrix. Eigen splits sums and picks scalar or vector code by address, so the storage
/// is aligned: results then do not depend on where the heap puts it.
template <class Scalar>
class Matrix {
 public:
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  Matrix() = default;
  Matrix(int rows, int columns, Scalar fill = {}) { assign(rows, columns, fill); }

  template <class Derived>
  explicit Matrix(const Eigen::MatrixBase<Derived>& source) {
    resize(static_cast<int>(source.rows()), static_cast<int>(source.cols()));
    view() = source.template cast<Scalar>();
  }

  /// Changes the shape, reusing the storage. The values are then unspecified.
  void resize(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    values_.resize(offset(rows));
  }

  void assign(int rows, int columns, Scalar fill = {}) {
    values_.assign(static_cast<std::size_t>(rows) * columns, fill);
    rows_ = rows;
    columns_ = columns;
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  Scalar& operator()(int row, int column) { return values_[offset(row) + column]; }
  const Scalar& operator()(int row, int column) const { return values_[offset(row) + column]; }

  /// One row, as an Eigen column vector.
  VectorView<Scalar> row(int index) { return {values_.data() + offset(index), columns_}; }
  [[nodiscard]] ConstVectorView<Scalar> row(int index) const {
    return {values_.data() + offset(index), columns_};
  }

  Eigen::Map<Dense> view() { return {values_.data(), rows_, columns_}; }
  [[nodiscard]] Eigen::Map<const Dense> view() const { return {values_.data(), rows_, columns_}; }

  std::span<Scalar> values() { return values_; }
  [[nodiscard]] std::span<const Scalar> values() const { return values_; }

  bool operator==(const Matrix&) const = default;

 private:
  [[nodiscard]] std::size_t offset(int row) const {
    return static_cast<std::size_t>(row) * columns_;
  }

  int rows_ = 0;
  int columns_ = 0;
  detail::AlignedVector<Scalar> values_;
};

}  // namespace hades
