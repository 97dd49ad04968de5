// One graph as the only example: the default solver against CuttingPlane.
#include <cstdint>
#include <tuple>
#include <vector>

#include <hades/learn/cutting_plane.hpp>
#include <hades/model/graph_crf.hpp>

#include "support/figure.hpp"
#include "support/race.hpp"

namespace one_graph_bench {

using namespace hades;
using namespace hades::bench;

constexpr int labels = 5;
constexpr int features = 20;

/// Noisy features around a centre for each class, and random edges that mostly stay within one.
GraphExample make_graph() {
  constexpr int nodes = 10'000;
  constexpr std::size_t edge_count = 20'000;
  constexpr double centre_spread = 0.45;
  constexpr double forced_within = 0.75;  // With those that stay by chance, four in five.
  Random random(1);
  Matrix<double> centres(labels, features);
  for (double& value : centres.values()) {
    value = centre_spread * random.normal();
  }
  GraphLabels truth;
  Matrix<float> node_features(nodes, features);
  for (int node = 0; node < nodes; ++node) {
    truth.labels.push_back(node % labels);
    for (int feature = 0; feature < features; ++feature) {
      node_features(node, feature) =
          static_cast<float>(centres(node % labels, feature) + random.normal());
    }
  }
  std::vector<Edge> edges;
  while (edges.size() < edge_count) {
    const int from = random.below(nodes);
    const int label = random.uniform() < forced_within ? from % labels : random.below(labels);
    if (const int to = random.below(nodes / labels) * labels + label; to != from) {
      edges.push_back({from, to});
    }
  }
  return make_graph_example({.topology = Topology(nodes, edges), .node_features = node_features},
                            truth);
}

void race() {
  constexpr double lambda = 10;
  const GraphCrf crf({.labels = labels, .node_features = features});
  const std::vector examples{make_graph()};
  const Measure primal = primal_of(crf, examples, lambda);
  const CuttingPlane planes({.lambda = lambda, .stop = {.gap = 0, .max_passes = 250}});
  const double mark = 1.01 * primal(planes.train(crf, examples).weights);
  const Runner peer = [&](std::uint64_t /*seed*/, const Observer& observer) {
    std::ignore = planes.train(crf, examples, observer);
  };
  print_figure("One graph of 10,000 nodes, to 1% above the best primal",
               median_seconds_to(bcfw_runner(crf, examples, {.lambda = lambda}), primal, mark, 1),
               "`CuttingPlane`", median_seconds_to(peer, primal, mark, 1));
}

const bool registered = register_once("large/one-graph", race);

}  // namespace one_graph_bench
