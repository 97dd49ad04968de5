// The two ways to group an image's superpixels from coarse to fine.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include <hades/graph/detail/disjoint_sets.hpp>
#include <hades/graph/hierarchy.hpp>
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
    groups = std::move(merge_down_to(graph, level)[level]);
  }

  /// What `make_hierarchy` gives, from one round of merging for all levels.
  [[nodiscard]] Hierarchy hierarchy(const RegionGraph& graph) const {
    return {graph.topology.node_count(), merge_down_to(graph, 0)};
  }

 private:
  /// The groups of each level from the finest to `coarsest`; coarser levels are left empty.
  [[nodiscard]] std::vector<std::vector<int>> merge_down_to(const RegionGraph& graph,
                                                            int coarsest) const {
    const int nodes = graph.topology.node_count();
    std::vector<PixelRegion> regions = graph.regions;
    detail::DisjointSets sets(nodes);

    // An entry whose cost has risen since it was queued goes back in at the new cost.
    using Candidate = std::pair<double, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    for (int index = 0; index < graph.topology.edge_count(); ++index) {
      const Edge edge = graph.topology.edge(index);
      queue.emplace(cost(regions[edge.from], regions[edge.to]), index);
    }
    const auto try_cheapest = [&] {
      const auto [queued_cost, index] = queue.top();
      queue.pop();
      const int from = sets.find(graph.topology.edge(index).from);
      const int to = sets.find(graph.topology.edge(index).to);
      if (from == to) {
        return false;
      }
      if (const double now = cost(regions[from], regions[to]); now > queued_cost) {
        queue.emplace(now, index);
        return false;
      }
      sets.join(from, to);
      regions[std::min(from, to)] += regions[std::max(from, to)];
      return true;
    };

    std::vector<std::vector<int>> levels(level_count(graph));
    int left = nodes;
    int wanted = nodes;
    for (int level = level_count(graph) - 1; level >= coarsest; --level, wanted /= 2) {
      while (left > wanted && !queue.empty()) {
        left -= try_cheapest() ? 1 : 0;
      }
      levels[level] = sets.numbers();
    }
    return levels;
  }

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
