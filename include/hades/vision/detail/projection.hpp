// Principal component analysis: an affine map to fewer, centred and evenly scaled features.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/core/random.hpp>
#include <hades/vision/detail/matrix_algebra.hpp>

namespace hades::detail {

/// x -> x * matrix + offset, for each row x.
struct Projection {
  Matrix<float> matrix{};
  std::vector<float> offset{};

  [[nodiscard]] int inputs() const { return matrix.rows(); }
  [[nodiscard]] int outputs() const { return matrix.columns(); }

  template <CompiledOnUse = void>
  [[nodiscard]] Matrix<float> operator()(const Matrix<float>& rows) const {
    require(rows.columns() == inputs(), "got ", rows.columns(), " features, expected ", inputs());
    Matrix<float> result = product(rows, matrix);
    for (int row = 0; row < result.rows(); ++row) {
      result.row(row) += view(offset);
    }
    return result;
  }

  /// The map x -> (x - mean) * matrix.
  template <CompiledOnUse = void>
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
template <CompiledOnUse = void>
[[nodiscard]] Projection fit_pca(Matrix<float> samples, const PcaOptions& options) {
  constexpr int iterations = 10;
  const float magnitude = samples.view().cwiseAbs().maxCoeff();
  const std::vector<float> mean = centre_rows(samples);
  const float spread = samples.view().cwiseAbs().maxCoeff();
  const float unit = spread > std::max(1e-6F * magnitude, 1e-30F) ? 1 / spread : 0;
  samples.view() *= unit;
  Matrix<float> covariance = product(transposed(samples), samples);
  covariance.view() /= static_cast<float>(samples.rows());

  Matrix<float> axes(std::min(options.components, samples.columns()), samples.columns());
  Random random;
  std::ranges::generate(axes.values(), [&] { return random.uniform(-1, 1); });
  std::vector<float> variances;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    axes = product(axes, covariance);
    variances = orthonormalise(axes);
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
  return Projection::centred(mean, transposed(axes));
}

}  // namespace hades::detail
