// Whole-image context: which classes an image is likely to show, judged by kernel ridge regression
// from the training images that resemble it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/detail/inverse.hpp>
#include <hades/core/error.hpp>
#include <hades/core/random.hpp>
#include <hades/vision/detail/projection.hpp>

namespace hades {

/// Maps an image's signature to two centred scores per class: the square root of the share of the
/// image that it covers, and whether it is there at all.
struct SceneModel {
  Matrix<float> landmarks{};     ///< Signatures of training images, one per row.
  Matrix<float> coefficients{};  ///< A row per landmark, a column per score.
  float sharpness = 0;

  [[nodiscard]] int outputs() const { return coefficients.columns(); }

  template <detail::CompiledOnUse = void>
  [[nodiscard]] float squared_distance(int landmark, ConstVectorView<float> signature) const {
    return (landmarks.row(landmark) - signature).squaredNorm();
  }

  /// A Gaussian kernel, plus a constant that stands for the intercept.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] float kernel(int landmark, ConstVectorView<float> signature) const {
    return 1 + std::exp(-sharpness * squared_distance(landmark, signature));
  }

  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<float> operator()(ConstVectorView<float> signature) const {
    std::vector<float> scores(outputs());
    for (int landmark = 0; landmark < landmarks.rows(); ++landmark) {
      view(scores) += kernel(landmark, signature) * coefficients.row(landmark);
    }
    return scores;
  }
};

struct SceneFit {
  SceneModel model;
  /// A row per training image, computed without its own labels. Its fitted scores would be nearly
  /// perfect, and a CRF trained on those would trust them far too much.
  Matrix<float> held_out_scores;
};

namespace detail {

/// A row per image, from its pixel count per class. The rows' mean is zero.
template <CompiledOnUse = void>
[[nodiscard]] Matrix<float> scene_targets(const Matrix<float>& class_areas) {
  constexpr float least_share = 0.005F;
  const int classes = class_areas.columns();
  Matrix<float> targets(class_areas.rows(), 2 * classes);
  for (int image = 0; image < targets.rows(); ++image) {
    const float total = std::max(1.0F, class_areas.row(image).sum());
    for (int label = 0; label < classes; ++label) {
      const float share = class_areas(image, label) / total;
      targets(image, label) = std::sqrt(share);
      targets(image, classes + label) = share > least_share ? 1 : 0;
    }
  }
  centre_rows(targets);
  return targets;
}

struct Landmarks {
  std::vector<int> images;
  std::vector<int> stand_ins;  ///< For each image, the landmark that it is or nearly copies, or -1.
};

/// Copies of a landmark are left out, since they would give away its labels when it is held out.
template <CompiledOnUse = void>
[[nodiscard]] Landmarks choose_landmarks(const Matrix<float>& signatures,
                                         const Matrix<float>& class_areas, float copy_distance) {
  constexpr std::size_t max_landmarks = 1000;
  std::vector<int> order(signatures.rows());
  std::iota(order.begin(), order.end(), 0);
  Random().shuffle(order);
  Landmarks chosen{{}, std::vector<int>(order.size(), -1)};
  for (const int image : order) {
    const auto original = std::ranges::find_if(chosen.images, [&](int other) {
      return (signatures.row(image) - signatures.row(other)).squaredNorm() <= copy_distance;
    });
    if (original != chosen.images.end()) {
      chosen.stand_ins[image] = static_cast<int>(original - chosen.images.begin());
    } else if (chosen.images.size() < max_landmarks && class_areas.row(image).sum() > 0) {
      chosen.stand_ins[image] = static_cast<int>(chosen.images.size());
      chosen.images.push_back(image);
    }
  }
  return chosen;
}

/// (kernel matrix of the landmarks + ridge * I)^-1.
template <std::floating_point Scalar>
[[nodiscard]] Matrix<float> regularised_inverse(const SceneModel& model, Scalar ridge) {
  const int count = model.landmarks.rows();
  Matrix<Scalar> system(count, count);
  for (int column = 0; column < count; ++column) {
    system(column, column) = ridge;
    for (int row = column; row < count; ++row) {
      system(row, column) += model.kernel(row, model.landmarks.row(column));
    }
  }
  return Matrix<float>(positive_definite_inverse(system).view());
}

}  // namespace detail

/// Both arguments have a row per image; `class_areas` counts its pixels of each class.
template <std::floating_point Scalar = double>
[[nodiscard]] SceneFit fit_scene_model(const Matrix<float>& signatures,
                                       const Matrix<float>& class_areas) {
  require(signatures.rows() == class_areas.rows(), "there are ", signatures.rows(),
          " signatures for ", class_areas.rows(), " images");
  constexpr Scalar ridge = 0.05;
  Matrix<float> centred = signatures;
  detail::centre_rows(centred);
  const float variance = centred.view().squaredNorm() / static_cast<float>(centred.rows()) + 1e-6F;
  const Matrix<float> targets = detail::scene_targets(class_areas);
  const auto [images, stand_ins] =
      detail::choose_landmarks(signatures, class_areas, 0.1F * variance);

  SceneModel model{.sharpness = 0.4F / variance};
  model.landmarks = detail::select_rows(signatures, images);
  const Matrix<float> inverse = detail::regularised_inverse(model, ridge);
  model.coefficients = detail::product(inverse, detail::select_rows(targets, images));

  // Without landmark i, its scores would be target_i - coefficients_i / inverse_ii.
  Matrix<float> scores(targets.rows(), targets.columns());
  for (int image = 0; image < scores.rows(); ++image) {
    if (const int own = stand_ins[image]; own >= 0) {
      scores.row(image) =
          targets.row(images[own]) - model.coefficients.row(own) / inverse(own, own);
    } else {
      const std::vector<float> unseen = model(signatures.row(image));
      scores.row(image) = view(unseen);
    }
  }
  return {std::move(model), std::move(scores)};
}

}  // namespace hades
