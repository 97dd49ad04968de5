// Visual words: local descriptors are whitened, compared with k-means centres and counted.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/random.hpp>
#include <hades/vision/detail/projection.hpp>
#include <hades/vision/feature_map.hpp>

namespace hades::detail {

struct Codebook {
  Projection whitening{};
  Matrix<float> words{};  ///< One whitened descriptor per row.
  /// A descriptor counts for each word whose squared distance is within this of the nearest's.
  float softness = 1;
};

/// Calls visit(first, closeness) for batches of points, small enough to stay in the cache. Row i of
/// `closeness` holds 2 <x, word> - |word|^2 for point x = first + i: |x|^2 less the squared
/// distance.
template <class Scalar>
void compare_with_words(const Matrix<Scalar>& points, const Matrix<Scalar>& words,
                        std::invocable<int, Matrix<Scalar>&> auto&& visit) {
  constexpr int batch_size = 192;
  // A constant 1 after each point lets the product subtract the words' squared lengths.
  Matrix<Scalar> weights(words.columns() + 1, words.rows());
  weights.view().topRows(words.columns()) = 2 * words.view().transpose();
  weights.row(words.columns()) = -words.view().rowwise().squaredNorm();
  Matrix<Scalar> batch;
  Matrix<Scalar> closeness;
  for (int first = 0; first < points.rows(); first += batch_size) {
    batch.assign(std::min(batch_size, points.rows() - first), weights.rows(), 1);
    batch.view().leftCols(points.columns()) = points.view().middleRows(first, batch.rows());
    multiply(batch, weights, closeness);
    visit(first, closeness);
  }
}

/// The last place of `value` in a row, by a loop without branches so that it vectorises.
[[nodiscard]] inline int place_of(float value, const Matrix<float>& matrix, int row) {
  const float* values = &matrix(row, 0);
  int place = 0;
  for (int index = 0; index < matrix.columns(); ++index) {
    place = std::max(place, index & -static_cast<int>(values[index] == value));
  }
  return place;
}

/// One step of Lloyd's k-means. Returns the mean squared distance to the nearest old word.
template <CompiledOnUse Use = void>
double move_words(const OnUse<Use, Matrix<float>>& points, Matrix<float>& words) {
  OnUse<Use, Matrix<float>> sums(words.rows(), words.columns());
  std::vector<float> counts(words.rows());
  double error = 0;
  compare_with_words(points, words, [&](int first, const Matrix<float>& closeness) {
    for (int row = 0; row < closeness.rows(); ++row) {
      const float best = closeness.row(row).maxCoeff();
      const int word = place_of(best, closeness, row);
      sums.row(word) += points.row(first + row);
      ++counts[word];
      error += points.row(first + row).squaredNorm() - best;
    }
  });
  for (int word = 0; word < words.rows(); ++word) {
    if (counts[word] > 0) {
      words.row(word) = sums.row(word) / counts[word];
    }
  }
  return error / points.rows();
}

struct CodebookOptions {
  int words = 256;
  PcaOptions pca{};
  float softness = 0.7F;  ///< In units of the mean squared distance to the nearest word.
};

/// Learns words from descriptors, one per row of `samples`.
template <CompiledOnUse = void>
[[nodiscard]] Codebook fit_codebook(const Matrix<float>& samples, const CodebookOptions& options) {
  constexpr int iterations = 10;
  Codebook codebook{fit_pca(samples, options.pca)};
  const Matrix<float> points = codebook.whitening(samples);
  codebook.words.resize(options.words, points.columns());
  Random random;
  for (int word = 0; word < options.words; ++word) {
    codebook.words.row(word) = points.row(random.below(points.rows()));
  }
  double error = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    error = move_words(points, codebook.words);
  }
  codebook.softness = std::max(1e-3F, options.softness * static_cast<float>(error));
  return codebook;
}

/// A histogram of words per superpixel, which sums to 1. `pooling` is for the descriptors' grid.
template <CompiledOnUse Use = void>
[[nodiscard]] Matrix<float> count_words(const Codebook& codebook, const FeatureMap& descriptors,
                                        const Pooling& pooling) {
  Matrix<float> histograms(pooling.superpixel_count(), codebook.words.rows());
  const auto vote = [&](int first, OnUse<Use, Matrix<float>>& closeness) {
    for (int row = 0; row < closeness.rows(); ++row) {
      auto votes = closeness.row(row).array();
      votes = (votes - votes.maxCoeff() + codebook.softness).max(0.0F).square();
      votes *= 1 / votes.sum();
    }
    pooling.add(first, closeness, histograms);
  };
  compare_with_words(codebook.whitening(descriptors.cells), codebook.words, vote);
  return histograms;
}

}  // namespace hades::detail
