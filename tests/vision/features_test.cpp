#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/threads.hpp>
#include <hades/vision/feature_extractor.hpp>
#include <hades/vision/scene.hpp>

#include "scenes.hpp"
#include "support/image_files.hpp"

namespace hades::test::features {

/// One channel of a map at a pixel's centre, as a sum of tents.
double interpolate(const FeatureMap& map, int channel, double y, double x) {
  const double row = std::clamp(y * map.rows - 0.5, 0.0, map.rows - 1.0);
  const double column = std::clamp(x * map.columns - 0.5, 0.0, map.columns - 1.0);
  double value = 0;
  for (int down = 0; down < map.rows; ++down) {
    for (int across = 0; across < map.columns; ++across) {
      value += std::max(0.0, 1 - std::abs(row - down)) *
               std::max(0.0, 1 - std::abs(column - across)) *
               map.cells(down * map.columns + across, channel);
    }
  }
  return value;
}

TEST_CASE("pooling is the mean of the interpolated map, at any resolution") {
  const Superpixels superpixels = slic(to_lab(noise_image(15, 22, 1)), {.count = 9});
  for (const auto& [rows, columns] : {std::pair{1, 1}, {3, 2}, {15, 22}, {20, 31}}) {
    const FeatureMap map{rows, columns, normal_matrix(rows * columns, 2, rows)};
    std::vector<double> sums(superpixels.count);
    std::vector<double> areas(superpixels.count);
    for (const Stripe stripe : superpixels.stripes) {
      for (int column = stripe.begin; column < stripe.end; ++column) {
        sums[stripe.id] += interpolate(map, 1, (stripe.row + 0.5) / 15, (column + 0.5) / 22);
        ++areas[stripe.id];
      }
    }
    const Matrix<float> means = pool(map, superpixels);
    for (int id = 0; id < superpixels.count; ++id) {
      CHECK(means(id, 1) == doctest::Approx(sums[id] / areas[id]).epsilon(1e-5));
    }
  }
  CHECK_REFUSES(pool({2, 2, Matrix<float>(3, 1)}, superpixels), "holds 3 vectors");
}

TEST_CASE("PCA finds the widest axes, centres and whitens, in any unit") {
  for (const float unit : {1e-9F, 1.0F, 1e12F}) {
    Matrix<float> samples = normal_matrix(4000, 6, 2);
    samples.view().col(4) *= 10;
    samples.view().col(1) *= 4;
    samples.view() = unit * (samples.view().array() + 3);
    const detail::Projection projection =
        detail::fit_pca(samples, {.components = 2, .whitening = 1, .length = 2});
    const Matrix<float> projected = projection(samples);
    for (const auto& [output, input] : {std::pair{0, 4}, {1, 1}}) {
      CHECK(std::abs(projection.matrix.view().col(output).stableNormalized()[input]) > 0.99F);
      CHECK(std::abs(projected.view().col(output).mean()) < 1e-3F);
      CHECK(projected.view().col(output).squaredNorm() / 4000 == doctest::Approx(2).epsilon(0.01));
    }
  }
  const Matrix<float> constant(5, 3, 0.7F);
  CHECK(detail::fit_pca(constant, {.components = 2})(constant) == Matrix<float>(5, 2));
}

TEST_CASE("words tell vertical stripes from horizontal ones") {
  Image image(40, 80);
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 80; ++column) {
      image(row, column).fill((column < 40 ? column : row) % 4 < 2 ? 60 : 180);
    }
  }
  const detail::Pyramid pyramid(to_lab(image));
  const detail::Pooling pooling(grid_superpixels(40, 80, 20), pyramid.cell_rows(),
                                pyramid.cell_columns());
  for (const FeatureMap& map :
       {detail::texture_descriptors(pyramid), detail::gradient_descriptors(pyramid, 0)}) {
    const detail::Codebook codebook =
        detail::fit_codebook(map.cells, {.words = 8, .pca = {.components = 4}});
    const Matrix<float> histograms = detail::count_words(codebook, map, pooling);
    CHECK(histograms.row(0).sum() == doctest::Approx(1));
    CHECK(histograms.row(0).dot(histograms.row(3)) < 1e-6);
    CHECK((histograms.row(0) - histograms.row(4)).lpNorm<1>() < 0.5);
  }
}

TEST_CASE("held-out scene scores are those of a model fitted without the image") {
  const Matrix<float> signatures = normal_matrix(9, 12, 3);
  const Matrix<float> areas(normal_matrix(9, 2, 4).view().cwiseMax(0) +
                            Matrix<float>(9, 2, 1e-4F).view());
  const SceneFit fit = fit_scene_model(signatures, areas);
  const Matrix<float> targets = detail::scene_targets(areas);
  for (int held = 0; held < 9; ++held) {
    std::vector<int> others{0, 1, 2, 3, 4, 5, 6, 7, 8};
    std::erase(others, held);
    SceneModel without{detail::select_rows(signatures, others), {}, fit.model.sharpness};
    without.coefficients = detail::product(detail::regularised_inverse(without, 0.05),
                                           detail::select_rows(targets, others));
    const std::vector<float> scores = without(signatures.row(held));
    CHECK((view(scores) - fit.held_out_scores.row(held)).norm() < 1e-4);
  }

  SUBCASE("and a repeated image does not give its own labels away") {
    const std::vector<int> twice{0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 1, 2, 3, 4, 5, 6, 7, 8};
    const SceneFit doubled =
        fit_scene_model(detail::select_rows(signatures, twice), detail::select_rows(areas, twice));
    CHECK((doubled.held_out_scores.view().bottomRows(9) - fit.held_out_scores.view()).norm() <
          1e-3);
  }
}

Picture scene_picture(int seed) {
  return {scenes::make_scene(40, 50, seed).image};
}

TEST_CASE("features are centred, the same on any executor, and exist for any image size") {
  const FeatureOptions options{.slic = {.count = 40}, .working_pixels = 2500};
  const FeatureExtractor extractor = fit_feature_extractor(options, 4, scene_picture, Serial{});
  std::vector<float> sum(extractor.node_features());
  for (int seed = 0; seed < 4; ++seed) {
    view(sum) += extractor(scene_picture(seed)).graph.node_features.view().colwise().sum();
  }
  CHECK(view(sum).norm() < 0.05);

  const FeatureExtractor threaded = fit_feature_extractor(options, 4, scene_picture, Threads{3});
  CHECK(threaded(scene_picture(9)).graph.node_features ==
        extractor(scene_picture(9)).graph.node_features);

  for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 4000}, {7, 3}, {131, 97}}) {
    const ImageGraph image = extractor({noise_image(rows, columns, 5)});
    CHECK_NOTHROW(image.graph.validate());
    CHECK(image.graph.node_features.rows() == image.superpixels.count);
    CHECK(image.superpixels.columns == columns);
  }
}

TEST_CASE("feature groups can be chosen, and maps can stand alone") {
  const auto with_map = [](int seed) {
    return Picture{scene_picture(seed).image, {{3, 4, normal_matrix(12, 7, seed)}}};
  };
  const auto fit = [](std::vector<std::string> groups, Picture (*load)(int)) {
    return fit_feature_extractor({.groups = std::move(groups)}, 2, load, Serial{});
  };
  CHECK(fit({"position"}, scene_picture).node_features() == 32);
  CHECK(fit({"colour"}, scene_picture).node_features() == 96);
  CHECK(fit({"context"}, with_map).node_features() == 14);
  CHECK_THROWS_AS(fit({"context", "scene"}, scene_picture), OptionError);
  CHECK_THROWS_AS(fit({"color"}, scene_picture), OptionError);

  const FeatureExtractor extractor = fit({}, with_map);
  Picture picture = with_map(0);
  picture.maps[0].cells(5, 2) = std::numeric_limits<float>::quiet_NaN();
  CHECK_REFUSES(extractor(picture), "NaN");
  picture.maps[0].cells.assign(12, 8);
  CHECK_REFUSES(extractor(picture), "8 channels, expected 7");
  CHECK_REFUSES(extractor(scene_picture(0)), "0 layers");
}

}  // namespace hades::test::features
