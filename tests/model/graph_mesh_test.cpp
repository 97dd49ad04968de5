// The default decoder on triangle meshes, whose many short cycles mislead belief propagation.
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>

#include "support/random_graphs.hpp"

namespace graph_mesh_test {

using namespace hades;

constexpr int labels = 4;
constexpr int side = 30;
constexpr double lambda = 10;

/// A grid with diagonals. Each label has the nodes nearest to its centre, and a noisy feature.
GraphExample triangle_mesh(Random& random) {
  const Topology grid = grid_topology(side, side);
  std::vector<Edge> edges(grid.edges().begin(), grid.edges().end());
  Matrix<float> centres(labels, 2);
  std::ranges::generate(centres.values(), [&] { return random.uniform(0, side); });
  Matrix<float> features = test::random_features(random, side * side, labels);
  GraphLabels truth;
  for (int node = 0; node < side * side; ++node) {
    const int row = node / side;
    const int column = node % side;
    if (row + 1 < side && column + 1 < side) {
      edges.push_back({node, node + side + 1});
    }
    int nearest = 0;
    (centres.view().rowwise() - Eigen::RowVector2f(row, column))
        .rowwise()
        .squaredNorm()
        .minCoeff(&nearest);
    features(node, nearest) += 2;
    truth.labels.push_back(nearest);
  }
  return make_graph_example({.topology = {side * side, edges}, .node_features = features}, truth);
}

TEST_CASE("the default decoder certifies the gap on triangle meshes") {
  Random random(1);
  std::vector<GraphExample> meshes;
  for (int mesh = 0; mesh < 10; ++mesh) {
    meshes.push_back(triangle_mesh(random));
  }
  const GraphCrfOptions options{.labels = labels, .node_features = labels};
  const GraphCrf crf(options);
  const Result result = Bcfw({.lambda = lambda, .stop = {.gap = 0.02}}).train(crf, meshes);
  CHECK(result.termination == Termination::gap_reached);
  CHECK(result.certified);

  // Far longer decoding finds nothing that the certificate rules out.
  const GraphCrf thorough(options, Trws<>({.max_sweeps = 500}));
  const Primal primal = evaluate_primal(thorough, meshes, result.weights, lambda);
  CHECK(primal.bound <= result.primal * (1 + 1e-4));
  CHECK(primal.bound >= *result.dual);
  CHECK(primal.found >= 0.97 * result.primal);

  // A weak decoder is measured like a strong one, but proves nothing.
  const GraphCrf weak(options, BeliefPropagation<>({.max_sweeps = 1}));
  const Primal of_weak = evaluate_primal(weak, meshes, result.weights, lambda);
  CHECK(of_weak.found == evaluate_primal(crf, meshes, result.weights, lambda).found);
  CHECK_FALSE(of_weak.certified());
}

}  // namespace graph_mesh_test
