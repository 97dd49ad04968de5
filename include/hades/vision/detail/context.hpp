// What surrounds each superpixel. Rings of small superpixels would reach only a few pixels, so the
// rings are laid around the regions of a coarser level, which their superpixels then share.
#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/graph/hierarchy.hpp>
#include <hades/vision/regions.hpp>

namespace hades::detail {

/// Replaces each region's row by a mean over a few rings of neighbours, most of all over those
/// of a similar colour, which are likely to be parts of the same object.
template <CompiledOnUse = void>
[[nodiscard]] Matrix<float> diffuse(Matrix<float> rows, const RegionGraph& graph) {
  constexpr int rings = 3;
  constexpr float own_weight = 0.3F;
  constexpr double contrast_scale = 10;
  std::vector<float> weights;
  for (const Edge edge : graph.topology.edges()) {
    const double distance = contrast(graph.regions[edge.from], graph.regions[edge.to]);
    weights.push_back(static_cast<float>(std::exp(-distance / contrast_scale)));
  }
  Matrix<float> next(rows.rows(), rows.columns());
  for (int ring = 0; ring < rings; ++ring) {
    for (int node = 0; node < rows.rows(); ++node) {
      float total = own_weight;
      next.row(node) = own_weight * rows.row(node);
      for (const auto [neighbour, edge] : graph.topology.incident(node)) {
        next.row(node) += weights[edge] * rows.row(neighbour);
        total += weights[edge];
      }
      next.row(node) *= 1 / total;
    }
    std::swap(rows, next);
  }
  return rows;
}

/// The level that has about so many regions.
[[nodiscard]] inline int level_nearest_to(const Hierarchy& hierarchy, double regions) {
  const auto misfit = [&](int level) {
    return std::abs(std::log(hierarchy.group_count(level) / regions));
  };
  int level = hierarchy.finest();
  while (level > 0 && misfit(level - 1) < misfit(level)) {
    --level;
  }
  return level;
}

/// The graph of the regions that `groups` makes of superpixels.
template <CompiledOnUse = void>
[[nodiscard]] RegionGraph merge_regions(const RegionGraph& fine, std::span<const int> groups,
                                        int group_count) {
  std::vector<PixelRegion> regions(group_count);
  for (std::size_t node = 0; node < groups.size(); ++node) {
    regions[groups[node]] += fine.regions[node];
  }
  RegionContacts contacts(group_count);
  for (const auto [from, to] : fine.topology.edges()) {
    contacts.add(groups[from], groups[to]);
  }
  return contacts.graph(fine.rows, fine.columns, std::move(regions));
}

/// From a row per superpixel to a row per region of `level`, which describes its surroundings.
template <CompiledOnUse = void>
[[nodiscard]] Matrix<float> surroundings(const Matrix<float>& rows, const RegionGraph& graph,
                                         const Hierarchy& hierarchy, int level) {
  if (level == hierarchy.finest()) {
    return diffuse(rows, graph);
  }
  const std::span<const int> groups = hierarchy.groups(level);
  const RegionGraph coarse = merge_regions(graph, groups, hierarchy.group_count(level));
  Matrix<float> means(hierarchy.group_count(level), rows.columns());
  for (int node = 0; node < rows.rows(); ++node) {
    const double share = graph.regions[node].area() / coarse.regions[groups[node]].area();
    means.row(groups[node]) += static_cast<float>(share) * rows.row(node);
  }
  return diffuse(std::move(means), coarse);
}

}  // namespace hades::detail
