// The denoising experiment of Nowozin and Lampert: an X on a square grid, seen through noise.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/graph/pairwise_model.hpp>

/// The true label of a cell costs -1 + N(0, sigma) and the other 0. Each edge has a Potts term of
/// weight |N(0, k / 2)|. Label 1 is the X.
class NoisyX {
 public:
  NoisyX(int side, double sigma, double k, std::uint64_t seed)
      : grid_(hades::grid_topology(side, side)), model_(grid_, 2) {
    hades::Random random(seed);
    for (int node = 0; node < side * side; ++node) {
      truth_.push_back(on_the_x(node / side, node % side, side) ? 1 : 0);
      model_.unary(node)[truth_.back()] = -1 + sigma * random.normal();
    }
    const int potts = model_.tables().add_potts();
    for (int edge = 0; edge < grid_.edge_count(); ++edge) {
      model_.term(edge) = {potts, std::abs(k / 2 * random.normal())};
    }
  }

  NoisyX(const NoisyX&) = delete;  // The model points at the grid.
  NoisyX& operator=(const NoisyX&) = delete;

  [[nodiscard]] const hades::PairwiseModel<double>& model() const { return model_; }
  [[nodiscard]] const std::vector<int>& truth() const { return truth_; }

 private:
  /// Two diagonal strokes, a sixth of the side wide, inside a margin of a tenth.
  static bool on_the_x(int row, int column, int side) {
    const auto in_margin = [&](int place) {
      return place < side / 10 || place >= side - side / 10;
    };
    const int half_width = side / 12;
    return !in_margin(row) && !in_margin(column) &&
           (std::abs(row - column) <= half_width ||
            std::abs(row + column + 1 - side) <= half_width);
  }

  hades::Topology grid_;
  hades::PairwiseModel<double> model_;
  std::vector<int> truth_;
};
