// The models that the inference benchmarks solve, and the timing of two solvers side by side.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/random.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/io/image.hpp>

#include "stereo_energy.hpp"
#include "support/figure.hpp"

namespace hades::bench {

struct Instance {
  explicit Instance(Topology graph) : topology(std::make_unique<Topology>(std::move(graph))) {}

  std::unique_ptr<Topology> topology;
  PairwiseModel<float> model;
};

/// Like the superpixels of one image: 300 nodes, 831 edges, and 30 shared asymmetric tables.
inline Instance superpixel_instance(int labels) {
  constexpr int rows = 15;
  constexpr int columns = 20;
  constexpr int tables = 30;
  const Topology grid = grid_topology(rows, columns);
  std::vector<Edge> edges(grid.edges().begin(), grid.edges().end());
  Random random(1);
  for (int node = 0; node < (rows - 1) * columns; ++node) {
    if (node % columns != columns - 1) {
      edges.push_back(random.below(2) == 0 ? Edge{node, node + columns + 1}
                                           : Edge{node + 1, node + columns});
    }
  }
  Instance instance({rows * columns, edges});
  PairwiseModel<float>& model = instance.model;
  model.reset(*instance.topology, labels);
  for (float& energy : model.unaries().reshaped()) {
    energy = static_cast<float>(random.normal());
  }
  for (int table = 0; table < tables; ++table) {
    model.tables().add(labels, labels, [&](int, int) { return random.normal(); });
  }
  for (int edge = 0; edge < model.edge_count(); ++edge) {
    model.term(edge).table = random.below(tables);
  }
  return instance;
}

/// A noisy pattern of blobs on a grid, with Potts weights around `smoothing`. All are integers.
inline Instance grid_instance(int rows, int columns, int labels, int smoothing) {
  Instance instance(grid_topology(rows, columns));
  PairwiseModel<float>& model = instance.model;
  model.reset(*instance.topology, labels);
  Random random(2);
  for (int node = 0; node < model.node_count(); ++node) {
    const int row = node / columns;
    const double wave = std::sin(row / 23.0) * std::sin(node % columns / 31.0);
    for (float& energy : model.unary(node)) {
      energy = static_cast<float>(random.below(100));
    }
    model.unary(node)[std::min(static_cast<int>((wave + 1) / 2 * labels), labels - 1)] -= 15;
  }
  const int potts = model.tables().add_potts();
  for (int edge = 0; edge < model.edge_count(); ++edge) {
    model.term(edge) = {potts, static_cast<float>(1 + random.below(2 * smoothing))};
  }
  return instance;
}

inline std::string tsukuba_name(const benchmark::State& state) {
  return state.range(0) == 1 ? "Tsukuba, Potts" : "Tsukuba, truncated linear";
}

/// Potts for a cap of 1. Skips the benchmark where the images are absent.
inline std::optional<Instance> tsukuba_instance(benchmark::State& state, float cap) {
  const std::filesystem::path folder = HADES_DATA_DIR "/stereo";
  if (!std::filesystem::exists(folder)) {
    state.SkipWithError("the stereo images are absent");
    return std::nullopt;
  }
  const Image left = read_image(folder / "tsukuba-imL.png");
  const Image right = read_image(folder / "tsukuba-imR.png");
  Instance instance(grid_topology(left.rows(), left.columns()));
  instance.model = stereo::energy(*instance.topology, left, right, 16, cap);
  return instance;
}

/// Runs the two in turn, and prints the fastest run of each, divided by the `parts` of a run.
void time_side_by_side(benchmark::State& state, std::string_view job, auto&& ours,
                       std::string_view peer, auto&& theirs, int parts = 1) {
  const auto keep_fastest = [](double& fastest, auto& work) {
    const detail::Stopwatch clock;
    work();
    fastest = std::min(fastest, clock.seconds());
  };
  double our_time = std::numeric_limits<double>::infinity();
  double their_time = our_time;
  for ([[maybe_unused]] const auto iteration : state) {
    keep_fastest(our_time, ours);
    keep_fastest(their_time, theirs);
  }
  print_figure(job, our_time / parts, peer, their_time / parts);
}

}  // namespace hades::bench
