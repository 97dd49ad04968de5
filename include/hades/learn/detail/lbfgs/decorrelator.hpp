// Undoes the correlation of features in the search direction of L-BFGS. Neighbouring pixels,
// or any features that are not centred, otherwise cost most of its passes.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>

#include <hades/core/detail/inverse.hpp>
#include <hades/core/group.hpp>
#include <hades/core/probabilistic.hpp>

namespace hades::detail {

/// Multiplies each label's weights by the inverse of the features' correlation matrix.
template <std::floating_point Scalar = double>
class Decorrelator {
 public:
  /// One that does nothing.
  Decorrelator() = default;

  /// From a sample of the parts of all ranks' examples.
  template <HasLinearBlock P>
  Decorrelator(const P& problem, Examples<P> examples, const Group& group) {
    constexpr int max_features = 1024;
    constexpr std::int64_t parts_per_feature = 32;
    const int width = problem.linear_block().features;
    std::int64_t parts = 0;
    for (const auto& example : examples) {
      parts += problem.parts(example.input);
    }
    parts = static_cast<std::int64_t>(group.total(static_cast<double>(parts)));
    if (width == 0 || width > max_features || parts <= std::int64_t{2} * width) {
      return;  // It would cost more than it saves.
    }
    block_ = problem.linear_block();
    matrix_.assign(width, width);
    const std::int64_t stride = std::max<std::int64_t>(1, parts / (parts_per_feature * width));
    std::int64_t seen = 0;
    for (const auto& example : examples) {
      for (int part = 0; part < problem.parts(example.input); ++part) {
        if (seen++ % stride == 0) {
          row_.assign(1, width);
          problem.add_part_features(example.input, part, FeatureSink(row_.values()));
          add_moments();
        }
      }
    }
    group.sum(matrix_.values());
    normalize();
    matrix_ = positive_definite_inverse(matrix_);
  }

  void operator()(AlignedVector<Scalar>& direction) {
    for (int label = 0; label < block_.labels; ++label) {
      const auto weight = [&](int feature) -> double& {
        return direction[feature * block_.feature_stride + label * block_.label_stride];
      };
      row_.assign(1, block_.features);
      for (int feature = 0; feature < block_.features; ++feature) {
        row_.row(0) += weight(feature) * matrix_.row(feature);
      }
      for (int feature = 0; feature < block_.features; ++feature) {
        weight(feature) = row_(0, feature);
      }
    }
  }

 private:
  void add_moments() {
    for (int feature = 0; feature < block_.features; ++feature) {
      if (row_(0, feature) != 0) {
        matrix_.row(feature) += row_(0, feature) * row_.row(0);
      }
    }
  }

  /// Scales the diagonal to 1, and shrinks the matrix towards the identity.
  void normalize() {
    constexpr double shrinkage = 0.3;
    Matrix<Scalar> scales(1, matrix_.rows());
    for (int feature = 0; feature < matrix_.rows(); ++feature) {
      const double moment = matrix_(feature, feature);
      scales(0, feature) = moment > 0 ? std::sqrt((1 - shrinkage) / moment) : 0;
    }
    for (int feature = 0; feature < matrix_.rows(); ++feature) {
      matrix_.row(feature).array() *= scales(0, feature) * scales.row(0).array();
      matrix_(feature, feature) = 1;
    }
  }

  LinearBlock block_;
  Matrix<Scalar> matrix_;
  Matrix<Scalar> row_;
};

}  // namespace hades::detail
