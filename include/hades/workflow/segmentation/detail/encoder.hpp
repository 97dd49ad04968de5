// The whole way from a picture to a CRF's input, and its form in model and cache files.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <hades/graph/region_tree.hpp>
#include <hades/io/json.hpp>
#include <hades/vision/feature_extractor.hpp>
#include <hades/vision/scene.hpp>

namespace hades::detail {

/// Names the fixed parts of feature extraction: descriptors, SLIC, context and edge types. A
/// release that changes one adds a version, and keeps this one for the models that were trained
/// with it. Version 1 is version 2 without a reference count of superpixels.
inline constexpr int feature_version = 2;

struct ImageEncoder {
  FeatureExtractor extractor;
  SceneModel scene;  ///< Without outputs unless the features include "scene".
  bool bias = true;
  /// Multiplies every feature. At 1 / (nodes per image) a labelling's features are a mean over its
  /// nodes, and a good lambda does not depend on their number.
  float scale = 1;
  /// Whether the graph is the tree of all regions, of which the superpixels come first.
  bool tree = false;

  [[nodiscard]] int shared_features() const { return scene.outputs() + (bias ? 1 : 0); }

  /// Adds the shared features to a graph from the extractor, and scales it.
  void complete(FeatureGraph& graph, ConstVectorView<float> scene_scores) const {
    constexpr float weight = 0.5F;
    graph.shared_features.assign(shared_features(), scale * weight);
    view(graph.shared_features).head(scene.outputs()) = scale * weight * scene_scores;
    graph.node_features.view() *= scale;
    if (tree) {
      graph = region_tree(graph, EdgeTypes::count);
    }
  }

  /// The same for an image that the scene model has not learned from.
  [[nodiscard]] ImageGraph completed(ImageGraph image) const {
    const std::vector<float> scores = scene(view(std::as_const(image.signature)));
    complete(image.graph, view(scores));
    return image;
  }

  [[nodiscard]] ImageGraph operator()(const Picture& picture) const {
    return completed(extractor(picture));
  }
};

[[nodiscard]] inline std::vector<float> load_finite(const Json& saved) {
  std::vector<float> values = unpack<float>(saved);
  require(view(values).allFinite(), "a number is not finite");
  return values;
}

[[nodiscard]] inline Json save_matrix(const Matrix<float>& matrix) {
  return {
      {"rows", matrix.rows()}, {"columns", matrix.columns()}, {"values", pack(matrix.values())}};
}

[[nodiscard]] inline Matrix<float> load_matrix(const Json& saved) {
  const int rows = unpack_int(saved.at("rows"));
  const int columns = unpack_int(saved.at("columns"));
  const std::vector<float> values = load_finite(saved.at("values"));
  require(rows >= 0 && columns >= 0 && 1.0 * rows * columns == 1.0 * values.size(), "a matrix of ",
          rows, " x ", columns, " has ", values.size(), " values");
  Matrix<float> matrix(rows, columns);
  std::ranges::copy(values, matrix.values().begin());
  return matrix;
}

[[nodiscard]] inline Json save_projection(const Projection& projection) {
  return {{"matrix", save_matrix(projection.matrix)}, {"offset", pack(projection.offset)}};
}

[[nodiscard]] inline Projection load_projection(const Json& saved) {
  Projection projection{load_matrix(saved.at("matrix")), load_finite(saved.at("offset"))};
  require(!projection.matrix.empty() && std::ssize(projection.offset) == projection.outputs(),
          "a projection's parts do not fit");
  return projection;
}

[[nodiscard]] inline Json save_feature_options(const FeatureOptions& options) {
  return {{"version", feature_version},
          {"groups", options.groups},
          {"quantizer", options.quantizer},
          {"superpixels", options.slic.count},
          {"compactness", options.slic.compactness},
          {"iterations", options.slic.iterations},
          {"working_pixels", options.working_pixels},
          {"reference_superpixels", options.reference_superpixels}};
}

[[nodiscard]] inline FeatureOptions load_feature_options(const Json& saved) {
  const int version = unpack_int(saved.at("version"));
  require(version >= 1 && version <= feature_version, "its features have version ", version,
          ", which this release does not know");
  FeatureOptions options{saved.at("groups").get<std::vector<std::string>>(),
                         saved.at("quantizer").get<std::string>(),
                         {unpack_int(saved.at("superpixels")), saved.at("compactness").get<float>(),
                          unpack_int(saved.at("iterations"))},
                         unpack_int(saved.at("working_pixels")),
                         version == 1 ? 0 : unpack_int(saved.at("reference_superpixels"))};
  options.validate();
  return options;
}

[[nodiscard]] inline Json save_extractor(const FeatureExtractor& extractor) {
  Json saved{{"options", save_feature_options(extractor.options)},
             {"map_channels", pack(extractor.map_channels)},
             {"codebooks", Json::array()}};
  for (const Codebook& codebook : extractor.codebooks) {
    saved["codebooks"].push_back({{"whitening", save_projection(codebook.whitening)},
                                  {"words", save_matrix(codebook.words)},
                                  {"softness", codebook.softness}});
  }
  for (const Projection& projection : extractor.projections) {
    saved["projections"].push_back(save_projection(projection));
  }
  return saved;
}

/// Extracts the features of a one-pixel picture, which throws if the extractor's parts do not fit
/// each other.
inline ImageGraph rehearse(const FeatureExtractor& extractor) {
  require(extractor.codebooks.size() == word_kinds(extractor.options).size() &&
              !extractor.projections.empty(),
          "a codebook or projection is missing");
  require(!extractor.codebooks.empty() || !extractor.map_channels.empty() ||
              extractor.options.has("position"),
          "it has no features");
  Picture picture{Image(1, 1)};
  for (const int channels : extractor.map_channels) {
    require(std::ranges::count(extractor.projections, channels, &Projection::inputs) > 0,
            "no projection takes a feature map of ", channels, " channels");
    picture.maps.push_back({1, 1, Matrix<float>(1, channels)});
  }
  ImageGraph image = extractor(picture);
  require(image.graph.node_features.columns() == extractor.node_features(),
          "a projection is left over");
  return image;
}

[[nodiscard]] inline FeatureExtractor load_extractor(const Json& saved) {
  FeatureExtractor extractor{load_feature_options(saved.at("options")),
                             unpack<int>(saved.at("map_channels"))};
  for (const Json& entry : saved.at("codebooks")) {
    const Codebook& codebook = extractor.codebooks.emplace_back(
        Codebook{load_projection(entry.at("whitening")), load_matrix(entry.at("words")),
                 entry.at("softness").get<float>()});
    require(codebook.words.rows() > 0 && codebook.words.columns() == codebook.whitening.outputs() &&
                codebook.softness > 0 && std::isfinite(codebook.softness),
            "a codebook's parts do not fit");
  }
  for (const Json& entry : saved.at("projections")) {
    extractor.projections.push_back(load_projection(entry));
  }
  return extractor;
}

[[nodiscard]] inline Json save_encoder(const ImageEncoder& encoder) {
  return {{"extractor", save_extractor(encoder.extractor)},
          {"landmarks", save_matrix(encoder.scene.landmarks)},
          {"coefficients", save_matrix(encoder.scene.coefficients)},
          {"sharpness", encoder.scene.sharpness},
          {"bias", encoder.bias},
          {"scale", encoder.scale},
          {"tree", encoder.tree}};
}

[[nodiscard]] inline ImageEncoder load_encoder(const Json& saved) {
  SceneModel scene{load_matrix(saved.at("landmarks")), load_matrix(saved.at("coefficients")),
                   saved.at("sharpness").get<float>()};
  ImageEncoder encoder{load_extractor(saved.at("extractor")), std::move(scene),
                       saved.at("bias").get<bool>(), saved.at("scale").get<float>(),
                       saved.value("tree", false)};
  require(encoder.scale > 0 && encoder.scale <= 1, "the features' scale is ", encoder.scale);
  const auto& [landmarks, coefficients, sharpness] = encoder.scene;
  const auto signature_size = std::ssize(rehearse(encoder.extractor).signature);
  const bool fits =
      landmarks.rows() > 0 ? landmarks.columns() == signature_size : coefficients.columns() == 0;
  require(
      fits && landmarks.rows() == coefficients.rows() && sharpness >= 0 && std::isfinite(sharpness),
      "the scene model's parts do not fit");
  return encoder;
}

}  // namespace hades::detail
