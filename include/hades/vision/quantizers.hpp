// The two ways to group an image's superpixels from coarse to fine.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include <hades/vision/connect.hpp>
#include <hades/vision/regions.hpp>

namespace hades {

/// Hierarchical SLIC: merges adjacent regions, the cheapest pair first, so that each level has half
/// the supernodes of the next. Supernodes are connected.
struct Agglomeration {
  /// The coarsest level has at least this many supernodes.
  int min_groups = 8;
  /// Added to the contrast. The larger it is, the more even are the supernodes' sizes.
  double size_bias = 8;

  [[nodiscard]] int level_count(const RegionGraph& graph) const {
    int levels = 1;
    while ((graph.topology.node_count() >> levels) >= std::max(1, min_groups)) {
      ++levels;
    }
    return levels;
  }

  void assign(const RegionGraph& graph, int level, std::vector<int>& groups) const {
    const int nodes = graph.topology.node_count();
    const int wanted = nodes >> (level_count(graph) - 1 - level);
    std::vector<PixelRegion> regions = graph.regions;
    detail::PieceSets sets(nodes);

    // An entry whose cost has risen since it was queued goes back in at the new cost.
    using Candidate = std::pair<double, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    for (int index = 0; index < graph.topology.edge_count(); ++index) {
      const Edge edge = graph.topology.edge(index);
      queue.emplace(cost(regions[edge.from], regions[edge.to]), index);
    }
    for (int left = nodes; left > wanted && !queue.empty();) {
      const auto [queued_cost, index] = queue.top();
      queue.pop();
      const int from = sets.find(graph.topology.edge(index).from);
      const int to = sets.find(graph.topology.edge(index).to);
      if (from == to) {
        continue;
      }
      if (const double now = cost(regions[from], regions[to]); now > queued_cost) {
        queue.emplace(now, index);
        continue;
      }
      sets.join(from, to);
      regions[std::min(from, to)] += regions[std::max(from, to)];
      --left;
    }
    groups = sets.numbers();
  }

 private:
  /// Ward's criterion, with the bias: (contrast + bias)^2 * area_1 * area_2 / (area_1 + area_2).
  [[nodiscard]] double cost(const PixelRegion& first, const PixelRegion& second) const {
    const double distance = contrast(first, second) + size_bias;
    return distance * distance * first.area() * second.area() / (first.area() + second.area());
  }
};

/// Level 0 has the image's four quadrants, and each further level splits every part in four. A
/// region belongs where its centroid lies. It is meant for the cells of `grid_superpixels`.
struct Quadtree {
  /// Splitting stops before the parts outnumber the regions.
  [[nodiscard]] static int level_count(const RegionGraph& graph) {
    return std::max(1, (static_cast<int>(std::bit_width(graph.regions.size())) - 1) / 2);
  }

  static void assign(const RegionGraph& graph, int level, std::vector<int>& groups) {
    const int parts = 2 << level;
    const auto part = [&](double centre, int side) {
      return static_cast<int>((centre + 0.5) / side * parts);
    };
    groups.clear();
    for (const PixelRegion& region : graph.regions) {
      groups.push_back(part(region.y(), graph.rows) * parts + part(region.x(), graph.columns));
    }
  }
};

}  // namespace hades
