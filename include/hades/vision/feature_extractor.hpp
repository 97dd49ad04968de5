// Turns a picture into the input of a graph CRF. What it learns beforehand, the visual words and
// the principal components, needs no labels.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/detail/gather.hpp>
#include <hades/core/executor.hpp>
#include <hades/graph/feature_graph.hpp>
#include <hades/vision/detail/appearance.hpp>
#include <hades/vision/detail/context.hpp>
#include <hades/vision/detail/sampling.hpp>
#include <hades/vision/quantizers.hpp>

namespace hades {

struct ImageGraph {
  Superpixels superpixels{};
  FeatureGraph graph{};            ///< A node per superpixel. Its shared features are left empty.
  std::vector<float> signature{};  ///< The whole image, for a `SceneModel`.
};

namespace detail {

/// Wide features, and how to reduce them.
struct WideBlock {
  Matrix<float> values{};
  PcaOptions reduction{};
  std::span<const int> rows{};  ///< Each superpixel's row; empty if they have one each.
};

/// The surroundings of the regions of one level, from `values` of the superpixels.
template <CompiledOnUse = void>
[[nodiscard]] WideBlock context_block(const Appearance& seen, const Matrix<float>& values,
                                      int level, PcaOptions reduction) {
  const bool is_shared = level < seen.hierarchy.finest();
  return {surroundings(values, seen.graph, seen.hierarchy, level), reduction,
          is_shared ? seen.hierarchy.groups(level) : std::span<const int>()};
}

/// The contexts of the word histograms. A small superpixel says little by itself, so beyond the
/// reference count a second one reaches further, and the two share the length of one.
template <CompiledOnUse = void>
void add_word_contexts(const Appearance& seen, const FeatureOptions& options, int level,
                       std::vector<WideBlock>& blocks) {
  const auto add = [&](int of_level, PcaOptions reduction) {
    WideBlock& block =
        blocks.emplace_back(context_block(seen, seen.histograms, of_level, reduction));
    block.values = square_roots(std::move(block.values));
  };
  if (!options.is_finer_than_reference()) {
    add(level, {192, 0.5F, 1});
    return;
  }
  constexpr double wide_area = 16;  // In regions of the first. On MSRC-21 it beat 4 and 8.
  const float length = std::sqrt(0.5F);
  add(level, {192, 0.5F, length});
  add(level_nearest_to(seen.hierarchy, options.reference_superpixels / wide_area),
      {96, 0.5F, length});
}

/// The node features come in this order: the layers, each followed by its context, then the word
/// histograms and their contexts, then the position.
template <CompiledOnUse = void>
[[nodiscard]] std::vector<WideBlock> feature_blocks(const Appearance& seen,
                                                    const FeatureOptions& options) {
  std::vector<WideBlock> blocks;
  const bool context = options.has("context");
  const int context_level = options.is_finer_than_reference()
                                ? level_nearest_to(seen.hierarchy, options.reference_superpixels)
                                : seen.hierarchy.finest();
  const float layer_length = 2 / std::sqrt(static_cast<float>(seen.layers.size()));
  for (const Matrix<float>& layer : seen.layers) {
    blocks.push_back({layer, {160, 0.5F, layer_length}});
    if (context) {
      blocks.push_back(context_block(seen, layer, context_level, {48, 0.5F, layer_length * 0.5F}));
    }
  }
  if (!seen.histograms.empty()) {
    blocks.push_back({square_roots(seen.histograms), {96, 0.5F, 1}});
    if (context) {
      add_word_contexts(seen, options, context_level, blocks);
    }
  }
  if (options.has("position")) {
    blocks.push_back({position_codes(seen.graph), {32, 0, 0.5F}});
  }
  return blocks;
}

}  // namespace detail

/// Any number of threads may use one extractor at once.
struct FeatureExtractor {
  FeatureOptions options{};
  std::vector<int> map_channels{};  ///< The width of each feature map that a picture must have.
  std::vector<detail::Codebook> codebooks{};      ///< One per kind of word.
  std::vector<detail::Projection> projections{};  ///< One per block of node features.

  [[nodiscard]] int node_features() const {
    int width = 0;
    for (const detail::Projection& projection : projections) {
      width += projection.outputs();
    }
    return width;
  }

  /// Throws unless the picture has the feature maps that this extractor was fitted with.
  template <detail::CompiledOnUse = void>
  void check_maps(const Picture& picture) const {
    require(picture.maps.size() == map_channels.size(), "there are ", picture.maps.size(),
            " layers of feature maps, expected ", map_channels.size());
    for (std::size_t layer = 0; layer < map_channels.size(); ++layer) {
      const FeatureMap& map = picture.maps[layer];
      require(map.channels() == map_channels[layer], "feature map ", layer, " has ", map.channels(),
              " channels, expected ", map_channels[layer]);
      require(map.cells.view().allFinite(), "feature map ", layer, " holds a NaN or an infinity");
    }
  }

  template <detail::CompiledOnUse = void>
  [[nodiscard]] ImageGraph operator()(const Picture& picture) const {
    check_maps(picture);
    detail::Appearance seen = detail::describe(picture, options, codebooks);
    std::vector<Matrix<float>> parts;
    for (const detail::WideBlock& block : detail::feature_blocks(seen, options)) {
      require(parts.size() < projections.size(), "a projection is missing");
      parts.push_back(projections[parts.size()](block.values));
      if (!block.rows.empty()) {
        parts.back() = detail::select_rows(parts.back(), block.rows);
      }
    }
    const RegionGraph& regions = seen.graph;

    ImageGraph result;
    result.signature = signature(seen, parts);
    result.graph.node_features = detail::side_by_side(parts);
    result.graph.hierarchy = std::move(seen.hierarchy);
    for (const auto [from, to] : regions.topology.edges()) {
      result.graph.edge_types.push_back(
          EdgeTypes::between(regions.regions[from], regions.regions[to]));
    }
    result.graph.topology = std::move(seen.graph.topology);
    result.superpixels = std::move(seen.superpixels);
    return result;
  }

 private:
  /// The image's means of each reduced layer, and the square roots of its word histograms.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<float> signature(const detail::Appearance& seen,
                                             std::span<const Matrix<float>> parts) const {
    std::vector<float> values;
    const auto append = [&](const Matrix<float>& means) {
      values.insert(values.end(), means.values().begin(), means.values().end());
    };
    const std::size_t blocks_per_layer = options.has("context") ? 2 : 1;
    for (std::size_t layer = 0; layer < seen.layers.size(); ++layer) {
      append(detail::image_means(parts[layer * blocks_per_layer], seen.graph));
    }
    append(detail::square_roots(detail::image_means(seen.histograms, seen.graph)));
    return values;
  }
};

/// Learns an extractor from a sample of the pictures load(0), ..., load(count - 1), which it holds
/// only one at a time per thread. Each rank of `group` describes those of its share. The result is
/// the same on any executor and any number of ranks.
template <Executor E>
[[nodiscard]] FeatureExtractor fit_feature_extractor(const FeatureOptions& options, int count,
                                                     std::invocable<int> auto&& load,
                                                     const E& executor, const Group& group = {}) {
  constexpr int max_images = 128;
  constexpr int descriptor_samples = 32'000;
  constexpr int superpixel_samples = 12'000;
  options.validate();
  require(count > 0, "there are no images to learn features from");
  const std::vector<int> images = detail::sample_indices(count, max_images, 0);
  const std::vector<detail::WordKind> kinds = detail::word_kinds(options);

  FeatureExtractor extractor{options, load(0).map_channels()};
  require<OptionError>(!kinds.empty() || !extractor.map_channels.empty() || options.has("position"),
                       "the features need colour, textons, gradients, position or feature maps");

  std::vector<Matrix<float>> samples =
      detail::sample_rows(images, descriptor_samples, executor, group, [&](int image) {
        const detail::Pyramid pyramid = detail::working_pyramid(load(image).image, options);
        std::vector<Matrix<float>> descriptors;
        for (const detail::WordKind& kind : kinds) {
          descriptors.push_back(kind.describe(pyramid).cells);
        }
        return descriptors;
      });
  extractor.codebooks =
      detail::fit_each<detail::Codebook>(kinds.size(), executor, group, [&](int kind) {
        return detail::fit_codebook(std::exchange(samples[kind], {}), kinds[kind].codebook);
      });

  std::vector<detail::PcaOptions> reductions;
  samples = detail::sample_rows(images, superpixel_samples, executor, group, [&](int image) {
    const Picture picture = load(image);
    extractor.check_maps(picture);
    const detail::Appearance seen = detail::describe(picture, options, extractor.codebooks);
    std::vector<Matrix<float>> values;
    for (detail::WideBlock& block : detail::feature_blocks(seen, options)) {
      values.push_back(std::move(block.values));
      if (image == images.front()) {
        reductions.push_back(block.reduction);
      }
    }
    return values;
  });
  detail::broadcast(group, images.front() % group.size(), reductions);
  extractor.projections = detail::fit_each<detail::Projection>(
      samples.size(), executor, group,
      [&](int block) { return detail::fit_pca(std::move(samples[block]), reductions[block]); });
  return extractor;
}

}  // namespace hades
