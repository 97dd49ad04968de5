// Turns any clustering of pixels into connected superpixels.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <hades/graph/detail/disjoint_sets.hpp>
#include <hades/vision/regions.hpp>
#include <hades/vision/superpixels.hpp>

namespace hades::detail {

/// Replaces each id by its new one, and fuses the stripes that then continue each other.
inline void renumber(Superpixels& superpixels, const std::vector<int>& new_ids) {
  std::vector<Stripe>& stripes = superpixels.stripes;
  std::size_t kept = 0;
  for (Stripe stripe : stripes) {
    stripe.id = new_ids[stripe.id];
    if (stripe.begin > 0 && stripes[kept - 1].id == stripe.id) {
      stripes[kept - 1].end = stripe.end;
    } else {
      stripes[kept++] = stripe;
    }
  }
  stripes.resize(kept);
  superpixels.count = std::ranges::max(new_ids) + 1;
}

/// Gives each 4-connected piece of a cluster an id of its own.
inline void split_into_pieces(Superpixels& clusters) {
  std::vector<Stripe>& stripes = clusters.stripes;
  DisjointSets pieces(stripes.size());
  for_each_contact(stripes, [&](int first, int second) {
    if (stripes[first].id == stripes[second].id) {
      pieces.join(first, second);
    }
  });
  for (int index = 0; index < std::ssize(stripes); ++index) {
    stripes[index].id = index;
  }
  renumber(clusters, pieces.numbers());
}

/// Joins each small piece to the neighbour closest in colour. Returns whether there was one.
inline bool absorb_small_pieces(Superpixels& pieces, const LabImage& lab, double min_area) {
  const std::vector<PixelRegion> regions = measure_regions(pieces, lab);
  const auto is_small = [&](const PixelRegion& region) { return region.area() < min_area; };
  if (pieces.count == 1 || std::ranges::none_of(regions, is_small)) {
    return false;
  }
  std::vector<Eigen::Vector3f> colours(pieces.count);
  std::vector<std::pair<float, int>> closest(pieces.count);
  for (int piece = 0; piece < pieces.count; ++piece) {
    colours[piece] = regions[piece].colour().cast<float>();
    closest[piece] = {is_small(regions[piece]) ? std::numeric_limits<float>::max() : -1, piece};
  }
  for_each_contact(pieces.stripes, [&](int first, int second) {
    const int one = pieces.stripes[first].id;
    const int other = pieces.stripes[second].id;
    if (one != other) {
      const float distance = (colours[one] - colours[other]).squaredNorm();
      closest[one] = std::min(closest[one], {distance, other});
      closest[other] = std::min(closest[other], {distance, one});
    }
  });
  DisjointSets joined(pieces.count);
  for (int piece = 0; piece < pieces.count; ++piece) {
    joined.join(piece, closest[piece].second);
  }
  renumber(pieces, joined.numbers());
  return true;
}

/// Splits clusters into their 4-connected pieces and merges away those below `min_area` pixels.
/// Each round of merging at least halves the number of small pieces.
[[nodiscard]] inline Superpixels make_connected(Superpixels clusters, const LabImage& lab,
                                                double min_area) {
  split_into_pieces(clusters);
  while (absorb_small_pieces(clusters, lab, min_area)) {
  }
  clusters.stripes.shrink_to_fit();
  return clusters;
}

}  // namespace hades::detail
