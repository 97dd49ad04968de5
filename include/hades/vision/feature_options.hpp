// How an image is cut up, and which features describe the pieces.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/vision/slic.hpp>

namespace hades {

inline constexpr std::array<std::string_view, 6> feature_group_names{
    "colour", "textons", "gradients", "position", "context", "scene"};

struct FeatureOptions {
  /// Any of `feature_group_names`. "context" repeats a superpixel's appearance for its neighbours;
  /// "scene" describes the whole image. Both cover feature maps too.
  std::vector<std::string> groups{feature_group_names.begin(), feature_group_names.end()};
  /// "slic" agglomerates SLIC superpixels; "quadtree" splits a grid of 10 x 10 working pixels.
  std::string quantizer = "slic";
  SlicOptions slic{};
  /// A larger image is described at about this size, so that textures have the same scale whatever
  /// the camera. Its superpixels still follow the outlines at full size.
  int working_pixels = 320 * 240;
  /// With more SLIC superpixels than this, the context still reaches as far, and a boundary still
  /// counts as much, as with this many. With 0 both shrink with the superpixels, as in hades 0.2.0.
  int reference_superpixels = SlicOptions{}.count;

  [[nodiscard]] bool is_finer_than_reference() const {
    return quantizer == "slic" && reference_superpixels > 0 && slic.count > reference_superpixels;
  }

  [[nodiscard]] bool has(std::string_view group) const {
    return std::ranges::find(groups, group) != groups.end();
  }

  void validate() const {
    for (const std::string& group : groups) {
      require<OptionError>(std::ranges::count(feature_group_names, group) == 1,
                           "the feature group '", group,
                           "' is none of colour, textons, gradients, position, context and scene");
    }
    require<OptionError>(quantizer == "slic" || quantizer == "quadtree", "the quantizer is '",
                         quantizer, "', expected slic or quadtree");
    require<OptionError>(working_pixels >= 1, "the working size must be at least 1 pixel, not ",
                         working_pixels);
    require<OptionError>(reference_superpixels >= 0, "the reference count of superpixels is ",
                         reference_superpixels, ", expected at least 0");
    slic.validate();
  }
};

}  // namespace hades
