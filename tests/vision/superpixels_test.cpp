#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/graph/hierarchy.hpp>
#include <hades/vision/quantizers.hpp>
#include <hades/vision/slic.hpp>

#include "scenes.hpp"
#include "support/image_files.hpp"

namespace hades::test::superpixels {

LabelImage ids_of(const Superpixels& superpixels) {
  std::vector<int> ids(superpixels.count);
  std::iota(ids.begin(), ids.end(), 0);
  return paint(superpixels, ids);
}

/// The number of connected sets of nodes with equal groups, by flood fill.
int count_pieces(const Topology& topology, std::span<const int> groups) {
  std::vector<bool> seen(groups.size());
  int pieces = 0;
  for (int start = 0; start < topology.node_count(); ++start) {
    pieces += seen[start] ? 0 : 1;
    for (std::vector<int> open{start}; !open.empty();) {
      const int node = open.back();
      open.pop_back();
      for (const Incidence next : topology.incident(node)) {
        if (!seen[next.neighbour] && groups[next.neighbour] == groups[node]) {
          seen[next.neighbour] = true;
          open.push_back(next.neighbour);
        }
      }
      seen[node] = true;
    }
  }
  return pieces;
}

TEST_CASE("CIELab has the published values") {
  const std::vector<std::pair<Rgb, Eigen::Vector3f>> known{
      {{0, 0, 0}, {0, 0, 0}},
      {{255, 255, 255}, {100, 0, 0}},
      {{10, 10, 10}, {2.742F, 0, 0}},
      {{255, 0, 0}, {53.24F, 80.09F, 67.20F}},
      {{0, 255, 0}, {87.73F, -86.18F, 83.18F}},
      {{0, 0, 255}, {32.30F, 79.19F, -107.86F}}};
  for (const auto& [colour, expected] : known) {
    const LabImage lab = to_lab(Image(1, 1, colour));
    CHECK((Eigen::Vector3f(lab[0](0, 0), lab[1](0, 0), lab[2](0, 0)) - expected).norm() < 0.02);
  }
}

TEST_CASE("shrinking takes the mean of the covered area") {
  Image image(1, 3);
  image(0, 0) = {30, 0, 255};
  image(0, 1) = {60, 0, 255};
  image(0, 2) = {240, 0, 255};
  CHECK(values_of(shrink(image, 1.5)) == std::vector<Rgb>{{40, 0, 255}, {180, 0, 255}});
  CHECK(shrink(image, 1) == image);
}

TEST_CASE("superpixels are connected, and adjacent exactly where their pixels are") {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 90}, {70, 2}, {13, 17}, {60, 75}}) {
    for (const int count : {1, 12, 300}) {
      const LabImage lab = to_lab(noise_image(rows, columns, count));
      const Superpixels superpixels = slic(lab, {.count = count});
      const LabelImage ids = ids_of(superpixels);
      const Topology pixels = grid_topology(rows, columns);
      CHECK(count_pieces(pixels, ids.values()) == superpixels.count);

      std::set<std::pair<int, int>> touching;
      for (const auto [from, to] : pixels.edges()) {
        touching.insert(std::minmax(ids.values()[from], ids.values()[to]));
      }
      std::erase_if(touching, [](auto pair) { return pair.first == pair.second; });
      const RegionGraph graph = make_region_graph(superpixels, lab);
      CHECK(graph.topology.edge_count() == std::ssize(touching));
      for (const auto [from, to] : graph.topology.edges()) {
        CHECK(touching.contains(std::minmax(from, to)));
        CHECK(graph.regions[from].y() <= graph.regions[to].y());
      }
    }
  }
}

TEST_CASE("SLIC follows outlines better than a grid with as many cells") {
  const scenes::Scene scene = scenes::make_scene(120, 160, 3);
  const auto wrong_pixels = [&](const Superpixels& superpixels) {
    const Matrix<int> counts = count_labels(superpixels, scene.labels, 5);
    return counts.view().sum() - counts.view().rowwise().maxCoeff().sum();
  };
  const Superpixels found = slic(to_lab(scene.image), {.count = 192});
  CHECK(std::abs(found.count - 192) < 30);
  CHECK(2 * wrong_pixels(found) < wrong_pixels(grid_superpixels(120, 160, 10)));
  CHECK_THROWS_AS(static_cast<void>(slic(to_lab(scene.image), {.count = 0})), OptionError);
}

TEST_CASE("a superpixel takes its majority, and a class above a quarter beats void") {
  Matrix<int> counts(4, 3);
  counts.view() << 2, 5, 1, /**/ 3, 0, 5, /**/ 2, 0, 6, /**/ 0, 0, 24;
  const GraphLabels truth = majority_labels(counts);
  CHECK(truth.labels == std::vector{1, 0, void_label, void_label});
  CHECK(truth.weights.back() == 2);
  CHECK_REFUSES(count_labels(grid_superpixels(2, 2, 1), LabelImage(2, 2, 3), 3), "label 3");
  CHECK_REFUSES(count_labels(grid_superpixels(2, 2, 1), LabelImage(2, 3), 3), "3 x 2");
}

TEST_CASE("edge types tell contrast and orientation") {
  Image image(4, 4, {128, 128, 128});
  std::fill_n(&image(2, 0), 8, Rgb{255, 255, 255});
  const std::vector<PixelRegion> cells =
      detail::measure_regions(grid_superpixels(4, 4, 2), to_lab(image));
  CHECK(EdgeTypes::between(cells[0], cells[1]) == 1);
  CHECK(EdgeTypes::between(cells[0], cells[2]) == EdgeTypes::count - 2);
}

TEST_CASE("agglomeration halves the supernodes and keeps them connected") {
  const LabImage lab = to_lab(scenes::make_scene(90, 120, 1).image);
  const RegionGraph graph = make_region_graph(slic(lab), lab);
  const int nodes = graph.topology.node_count();
  const Hierarchy hierarchy = make_hierarchy(Agglomeration{}, graph, nodes);
  const Hierarchy in_one_round = Agglomeration{}.hierarchy(graph);
  CHECK(hierarchy.level_count() == 6);
  for (int level = 0; level < hierarchy.level_count(); ++level) {
    CHECK(std::ranges::equal(hierarchy.groups(level), in_one_round.groups(level)));
    CHECK(hierarchy.group_count(level) == nodes >> (hierarchy.finest() - level));
    CHECK(count_pieces(graph.topology, hierarchy.groups(level)) == hierarchy.group_count(level));
  }
}

TEST_CASE("the quadtree splits into quadrants") {
  const RegionGraph graph =
      make_region_graph(grid_superpixels(213, 320, 10), to_lab(Image(213, 320)));
  const Hierarchy hierarchy = make_hierarchy(Quadtree{}, graph, 22 * 32);
  REQUIRE(hierarchy.level_count() == 5);
  for (int level = 0; level < 4; ++level) {
    CHECK(hierarchy.group_count(level) == 4 << (2 * level));
  }
  for (int cell = 0; cell < 22 * 32; ++cell) {
    CHECK(hierarchy.groups(0)[cell] == 2 * int{cell / 32 >= 11} + int{cell % 32 >= 16});
  }
}

}  // namespace hades::test::superpixels
