// Principal component analysis: an affine map to fewer, centred and evenly scaled features.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/core/random.hpp>

namespace hades {

namespace detail {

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

}  // namespace detail

/// x -> x * matrix + offset, for each row x.
struct Projection {
  Matrix<float> matrix;
  std::vector<float> offset;

  [[nodiscard]] int inputs() const { return matrix.rows(); }
  [[nodiscard]] int outputs() const { return matrix.columns(); }

  [[nodiscard]] Matrix<float> operator()(const Matrix<float>& rows) const {
    require(rows.columns() == inputs(), "got ", rows.columns(), " features, expected ", inputs());
    Matrix<float> result = detail::product(rows, matrix);
    for (int row = 0; row < result.rows(); ++row) {
      result.row(row) += view(offset);
    }
    return result;
  }

  /// The map x -> (x - mean) * matrix.
  [[nodiscard]] static Projection centred(const std::vector<float>& mean, Matrix<float> matrix) {
    std::vector<float> offset(matrix.columns());
    for (int row = 0; row < matrix.rows(); ++row) {
      view(offset) -= mean[row] * matrix.row(row);
    }
    return {std::move(matrix), std::move(offset)};
  }
};

struct PcaOptions {
  int components = 0;   ///< At most this many are kept.
  float whitening = 0;  ///< From 0, which keeps the variances, to 1, which makes them equal.
  float length = 1;     ///< The root mean square length of a projected sample.
};

/// The leading principal components of the rows of `samples`, by orthogonal iteration. The result
/// does not depend on the samples' unit. Constant samples give the zero map.
[[nodiscard]] inline Projection fit_pca(Matrix<float> samples, const PcaOptions& options) {
  constexpr int iterations = 10;
  const float magnitude = samples.view().cwiseAbs().maxCoeff();
  const std::vector<float> mean = detail::centre_rows(samples);
  const float spread = samples.view().cwiseAbs().maxCoeff();
  const float unit = spread > std::max(1e-6F * magnitude, 1e-30F) ? 1 / spread : 0;
  samples.view() *= unit;
  Matrix<float> covariance = detail::product(detail::transposed(samples), samples);
  covariance.view() /= static_cast<float>(samples.rows());

  Matrix<float> axes(std::min(options.components, samples.columns()), samples.columns());
  Random random;
  std::ranges::generate(axes.values(), [&] { return random.uniform(-1, 1); });
  std::vector<float> variances;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    axes = detail::product(axes, covariance);
    variances = detail::orthonormalise(axes);
  }

  // The floor keeps whitening from amplifying directions that hold only rounding errors.
  const float floor = 1e-4F * variances.front() + 1e-20F;
  float total = 0;
  for (int axis = 0; axis < axes.rows(); ++axis) {
    const float gain = std::pow(variances[axis] + floor, -options.whitening / 2);
    axes.row(axis) *= gain;
    total += variances[axis] * gain * gain;
  }
  axes.view() *= total > 0 ? unit * options.length / std::sqrt(total) : 0;
  return Projection::centred(mean, detail::transposed(axes));
}

}  // namespace hades
