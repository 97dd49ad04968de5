// A partition of an image into superpixels, and the way from pixel labels to superpixel labels
// and back.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/feature_graph.hpp>
#include <hades/vision/image.hpp>

namespace hades {

/// The pixels [begin, end) of one row, which all belong to superpixel `id`.
struct Stripe {
  int row = 0;
  int begin = 0;
  int end = 0;
  int id = 0;

  [[nodiscard]] int length() const { return end - begin; }
  bool operator==(const Stripe&) const = default;
};

/// The stripes cover each pixel once, in reading order. Ids run from 0 to count - 1.
struct Superpixels {
  int rows = 0;
  int columns = 0;
  int count = 0;
  std::vector<Stripe> stripes{};

  bool operator==(const Superpixels&) const = default;
};

namespace detail {

/// Calls visit(first, second) with the indices of every two stripes that share a pixel's side.
void for_each_contact(std::span<const Stripe> stripes, std::invocable<int, int> auto&& visit) {
  int above = 0;
  for (int index = 0; index < std::ssize(stripes); ++index) {
    const Stripe stripe = stripes[index];
    if (stripe.begin > 0) {
      visit(index - 1, index);
    }
    if (stripe.row == 0) {
      continue;
    }
    for (; stripes[above].end < stripe.end; ++above) {
      visit(above, index);
    }
    visit(above, index);
    above += stripes[above].end == stripe.end ? 1 : 0;
  }
}

}  // namespace detail

/// Square cells of `side` pixels, numbered in reading order. The last ones may be cut short.
[[nodiscard]] inline Superpixels grid_superpixels(int rows, int columns, int side) {
  require(rows > 0 && columns > 0 && side > 0, "cannot cut ", columns, " x ", rows,
          " pixels into cells of side ", side);
  const int across = (columns + side - 1) / side;
  Superpixels cells{rows, columns, across * ((rows + side - 1) / side), {}};
  for (int row = 0; row < rows; ++row) {
    for (int cell = 0; cell < across; ++cell) {
      cells.stripes.push_back(
          {row, cell * side, std::min(columns, (cell + 1) * side), row / side * across + cell});
    }
  }
  return cells;
}

/// Gives each pixel the label of its superpixel.
[[nodiscard]] inline LabelImage paint(const Superpixels& superpixels, std::span<const int> labels) {
  require(std::ssize(labels) == superpixels.count, "got ", labels.size(), " labels for ",
          superpixels.count, " superpixels");
  LabelImage image(superpixels.rows, superpixels.columns);
  for (const Stripe stripe : superpixels.stripes) {
    std::fill_n(&image(stripe.row, stripe.begin), stripe.length(), labels[stripe.id]);
  }
  return image;
}

/// How many pixels of each class (column) each superpixel (row) holds. The last column is void.
[[nodiscard]] inline Matrix<int> count_labels(const Superpixels& superpixels,
                                              const LabelImage& truth, int classes) {
  require(truth.rows() == superpixels.rows && truth.columns() == superpixels.columns,
          "the labels are ", truth.columns(), " x ", truth.rows(), " pixels, but the image is ",
          superpixels.columns, " x ", superpixels.rows);
  Matrix<int> counts(superpixels.count, classes + 1);
  for (const Stripe stripe : superpixels.stripes) {
    for (int column = stripe.begin; column < stripe.end; ++column) {
      const int label = truth(stripe.row, column);
      require(label >= void_label && label < classes, "label ", label, " is outside the ", classes,
              " classes");
      ++counts(stripe.id, label == void_label ? classes : label);
    }
  }
  return counts;
}

/// Each superpixel takes its most frequent label. Where that is void, a class that covers more
/// than a quarter of it wins instead. A node's weight is its area relative to the mean.
[[nodiscard]] inline GraphLabels majority_labels(const Matrix<int>& counts) {
  const int classes = counts.columns() - 1;
  const double mean_area = 1.0 * counts.view().sum() / counts.rows();
  GraphLabels truth;
  for (int node = 0; node < counts.rows(); ++node) {
    const int area = counts.row(node).sum();
    const int* first = &counts(node, 0);
    const int* best = std::max_element(first, first + classes);
    const bool labelled = *best >= counts(node, classes) || 4.0 * *best > area;
    truth.labels.push_back(labelled ? static_cast<int>(best - first) : void_label);
    truth.weights.push_back(static_cast<float>(area / mean_area));
  }
  return truth;
}

}  // namespace hades
