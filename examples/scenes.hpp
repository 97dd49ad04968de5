// Seeded synthetic landscapes with their true labels, and a data set of them on disk.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <hades/core/random.hpp>
#include <hades/io/label_image.hpp>

namespace scenes {

enum Class { sky, grass, water, tree, house };

inline constexpr std::string_view classes_txt =
    "0 sky 130 190 240\n"
    "1 grass 110 190 70\n"
    "2 water 30 70 170\n"
    "3 tree 20 90 40\n"
    "4 house 200 80 50\n";

inline hades::Legend legend() {
  return hades::read_legend({std::string(classes_txt), "classes"});
}

struct Scene {
  hades::Image image;
  hades::LabelImage labels;
};

/// A wavy horizon, a pond, trees and a house. Coordinates are fractions of the image's sides.
inline hades::LabelImage make_layout(int rows, int columns, hades::Random& random) {
  const double horizon = random.uniform(0.35, 0.55);
  const double phase = random.uniform(0, 6);
  const double pond = random.uniform(0.2, 0.8);
  const double door = random.uniform(0.15, 0.85);
  const std::array trunks{random.uniform(), random.uniform()};
  const auto class_at = [&](double x, double y) {
    for (const double trunk : trunks) {
      if (std::hypot((x - trunk) / 0.1, (y - horizon + 0.05) / 0.22) < 1) {
        return tree;
      }
    }
    const double from_door = std::abs(x - door);
    if (from_door < 0.13 && y < horizon + 0.14 && y > horizon - 0.24 + from_door) {
      return house;
    }
    if (std::hypot((x - pond) / 0.28, (y - 0.86) / 0.12) < 1) {
      return water;
    }
    return y < horizon + 0.05 * std::sin(5 * x + phase) ? sky : grass;
  };
  hades::LabelImage labels(rows, columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      labels(row, column) = class_at(1.0 * column / columns, 1.0 * row / rows);
    }
  }
  return labels;
}

/// The same classes, but the water is a brook, the trees are saplings and the house is its frame,
/// each two pixels wide.
inline hades::LabelImage make_thin_layout(int rows, int columns, hades::Random& random) {
  constexpr int width = 2;
  const double horizon = random.uniform(0.35, 0.55);
  hades::LabelImage labels(rows, columns, sky);
  labels.view().bottomRows(static_cast<int>((1 - horizon) * rows)).setConstant(grass);
  const auto draw = [&](Class label, double x, double y, double end_x, double end_y) {
    const int steps = rows + columns;
    for (int step = 0; step <= steps; ++step) {
      const double along = 1.0 * step / steps;
      const int row = static_cast<int>(std::lerp(y, end_y, along) * (rows - width));
      const int column = static_cast<int>(std::lerp(x, end_x, along) * (columns - width));
      labels.view().block(row, column, width, width).setConstant(label);
    }
  };
  const double source = random.uniform(0.7, 1);
  draw(water, 0, source, 1, random.uniform(0.7, 1));
  constexpr int saplings = 60;
  constexpr double height = 0.04;
  for (int sapling = 0; sapling < saplings; ++sapling) {
    const double x = random.uniform();
    const double top = random.uniform(horizon, 1 - height);
    draw(tree, x, top, x, top + height);
  }
  const double left = random.uniform(0, 0.7);
  const double right = left + 0.3;
  draw(house, left, horizon + 0.14, left, horizon - 0.2);
  draw(house, left, horizon - 0.2, right, horizon - 0.2);
  draw(house, right, horizon - 0.2, right, horizon + 0.14);
  return labels;
}

using Layout = hades::LabelImage (*)(int rows, int columns, hades::Random& random);

/// Colours vary from scene to scene, so that sky and water, or grass and trees, may share one.
/// Texture and place tell them apart.
inline Scene make_scene(int rows, int columns, std::uint64_t seed, Layout layout = make_layout) {
  hades::Random random(seed);
  Scene scene{hades::Image(rows, columns), layout(rows, columns, random)};
  std::array<std::array<double, 3>, 5> colours{
      {{140, 175, 220}, {95, 145, 70}, {105, 145, 200}, {65, 115, 55}, {170, 120, 95}}};
  for (auto& colour : colours) {
    std::ranges::for_each(colour, [&](double& channel) { channel += random.uniform(-25, 25); });
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const std::array<double, 5> textures{
          0, 10 * std::sin(2.3 * column), 14 * std::sin(1.4 * row + std::sin(0.2 * column)),
          24 * std::sin(0.8 * row) * std::sin(0.8 * column), row % 6 == 0 ? -35.0 : 0.0};
      const int label = scene.labels(row, column);
      const double shade = textures[label] + random.uniform(-10, 10);
      std::ranges::transform(colours[label], scene.image(row, column).begin(), [&](double channel) {
        return std::clamp(channel + shade, 0.0, 255.0);
      });
    }
  }
  return scene;
}

/// Writes the scenes with the seeds [first, last) in the layout that hades reads, and their list.
inline std::filesystem::path write_scenes(const std::filesystem::path& list, int first, int last,
                                          int rows, int columns, Layout layout = make_layout) {
  const std::filesystem::path root = list.parent_path();
  create_directories(root / "images");
  create_directories(root / "labels");
  std::string names;
  for (int seed = first; seed < last; ++seed) {
    const Scene scene = make_scene(rows, columns, seed, layout);
    const std::string name = "scene" + std::to_string(seed);
    hades::write_file(root / "images" / (name + ".png"), hades::encode_png(scene.image));
    hades::write_file(root / "labels" / (name + ".png"),
                      hades::encode_labels(scene.labels, legend()));
    names += name + '\n';
  }
  hades::write_file(root / "classes.txt", classes_txt);
  hades::write_file(list, names);
  return list;
}

}  // namespace scenes
