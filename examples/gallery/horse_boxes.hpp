// Photographs with figure-ground masks, such as the Weizmann horses, as examples for the box
// search.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <hades/io/image.hpp>

#include "box_search.hpp"

namespace gallery {

/// A cell's word is one of 5 brightnesses, one of 5 tints from green to red, and whether it is
/// rough.
inline int word_of_cell(const hades::Image& image, int cell_row, int cell_column) {
  constexpr int steps = 5;
  constexpr double brightness_step = 256.0 / steps;
  constexpr double tint_step = 12;
  constexpr double rough_variance = 200;
  static_assert(2 * steps * steps == vocabulary);
  const auto edge = [](int cell, int pixels) { return cell * pixels / picture_side; };
  double pixels = 0;
  double brightness = 0;
  double squares = 0;
  double redness = 0;
  for (int row = edge(cell_row, image.rows()); row < edge(cell_row + 1, image.rows()); ++row) {
    for (int column = edge(cell_column, image.columns());
         column < edge(cell_column + 1, image.columns()); ++column) {
      const auto [red, green, blue] = image(row, column);
      const double grey = (red + green + blue) / 3.0;
      ++pixels;
      brightness += grey;
      squares += grey * grey;
      redness += red - green;
    }
  }
  brightness /= pixels;
  const int tint = std::clamp(static_cast<int>(redness / pixels / tint_step + 2), 0, steps - 1);
  const bool is_rough = squares / pixels - brightness * brightness > rough_variance;
  return (static_cast<int>(brightness / brightness_step) * steps + tint) * 2 + (is_rough ? 1 : 0);
}

/// The cells that hold all that differs from the mask's first pixel.
inline Box box_of_figure(const hades::Image& mask) {
  Box box{picture_side, picture_side, 0, 0};
  for (int row = 0; row < mask.rows(); ++row) {
    for (int column = 0; column < mask.columns(); ++column) {
      if (mask(row, column) != mask(0, 0)) {
        const int cell_row = row * picture_side / mask.rows();
        const int cell_column = column * picture_side / mask.columns();
        box = {std::min(box.top, cell_row), std::min(box.left, cell_column),
               std::max(box.bottom, cell_row + 1), std::max(box.right, cell_column + 1)};
      }
    }
  }
  return box;
}

/// The first `count` names in `list`. Beside it lie images/NAME.jpg and labels/NAME.png.
inline std::vector<BoxExample> read_figure_boxes(const std::filesystem::path& list, int count) {
  std::vector<BoxExample> examples;
  std::ifstream names(list);
  hades::require(names.is_open(), "cannot read ", list.string());
  for (std::string name; std::ssize(examples) < count && names >> name;) {
    const hades::Image image = hades::read_image(list.parent_path() / "images" / (name + ".jpg"));
    hades::require(std::min(image.rows(), image.columns()) >= picture_side, name, " is too small");
    auto& [picture, truth, weight] = examples.emplace_back();
    for (int row = 0; row < picture_side; ++row) {
      for (int column = 0; column < picture_side; ++column) {
        picture[row][column] = word_of_cell(image, row, column);
      }
    }
    truth = box_of_figure(hades::read_image(list.parent_path() / "labels" / (name + ".png")));
    hades::require(truth.is_valid(), name, " has no figure");
  }
  return examples;
}

}  // namespace gallery
