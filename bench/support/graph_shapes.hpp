// Graphs of about a given number of edges, in the shapes that expose time which grows too fast,
// and the timing of a job on all of them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/graph/topology.hpp>

#include "support/figure.hpp"

namespace hades::bench {

inline Topology chain_of(int edges) {
  return grid_topology(1, edges + 1);
}

inline Topology grid_of(int edges) {
  const int side = static_cast<int>(std::sqrt(edges / 2));
  return grid_topology(side, side);
}

inline Topology star_of(int edges) {
  std::vector<Edge> spokes;
  for (int leaf = 1; leaf <= edges; ++leaf) {
    spokes.push_back({0, leaf});
  }
  return {edges + 1, std::move(spokes)};
}

/// A ring, and a hub that touches all of it.
inline Topology wheel_of(int edges) {
  const int rim = edges / 2;
  std::vector<Edge> list;
  for (int node = 1; node <= rim; ++node) {
    list.push_back({0, node});
    list.push_back({node, node % rim + 1});
  }
  return {rim + 1, std::move(list)};
}

inline Topology clique_of(int edges) {
  const int nodes = static_cast<int>(std::sqrt(2 * edges));
  std::vector<Edge> list;
  for (int from = 0; from < nodes; ++from) {
    for (int to = from + 1; to < nodes; ++to) {
      list.push_back({from, to});
    }
  }
  return {nodes, std::move(list)};
}

/// Preferential attachment: each new node links to three others, drawn by their degrees.
inline Topology scale_free_of(int edges) {
  const int nodes = edges / 3;
  Random random(3);
  std::vector<Edge> list{{0, 1}};
  for (int node = 2; node < nodes; ++node) {
    const int earlier = static_cast<int>(list.size());
    for (int link = 0; link < 3; ++link) {
      const Edge drawn = list[random.below(earlier)];
      list.push_back({random.below(2) == 0 ? drawn.from : drawn.to, node});
    }
  }
  return {nodes, std::move(list)};
}

struct Shape {
  std::string_view name;
  Topology (*make)(int edges);
};

/// The last two are those on which hard problems stay hard.
inline constexpr auto shapes = std::to_array<Shape>({{"chain", chain_of},
                                                     {"star", star_of},
                                                     {"wheel", wheel_of},
                                                     {"clique", clique_of},
                                                     {"grid", grid_of},
                                                     {"scale-free", scale_free_of}});

/// `seconds_on(graph)` runs a job and returns its time. Prints the time per edge on each shape, and
/// as a row that of the slowest shape, beside the same shape at a tenth of the size.
inline void time_shapes(std::string_view job,
                        const std::function<double(const Topology&)>& seconds_on,
                        std::span<const Shape> chosen = shapes) {
  constexpr int edges = 300'000;
  const auto per_edge = [&](const Topology& graph) {
    return seconds_on(graph) / graph.edge_count();
  };
  std::pair<double, double> slowest;
  for (const auto& [name, make] : chosen) {
    const std::pair times{per_edge(make(edges)), per_edge(make(edges / 10))};
    std::cout << job << ", " << name << ": " << times.first << " s, " << times.second << " s\n";
    slowest = std::max(slowest, times);
  }
  print_figure(concatenate(job, ", per edge of its slowest shape"), slowest.first,
               "a tenth of the edges", slowest.second);
}

}  // namespace hades::bench
