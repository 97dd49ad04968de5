// What features are extracted from.
#pragma once

#include <algorithm>
#include <vector>

#include <hades/vision/feature_map.hpp>
#include <hades/vision/image.hpp>

namespace hades {

/// An image, and any number of dense feature maps of it, such as a neural network's layers.
struct Picture {
  Image image{};
  std::vector<FeatureMap> maps{};

  [[nodiscard]] std::vector<int> map_channels() const {
    std::vector<int> channels(maps.size());
    std::ranges::transform(maps, channels.begin(), &FeatureMap::channels);
    return channels;
  }
};

}  // namespace hades
