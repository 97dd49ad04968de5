// Small seeded graph CRF problems, and their enumeration by brute force.
#pragma once

#include <algorithm>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/model/graph_crf.hpp>

namespace hades::test {

inline Matrix<float> random_features(Random& random, int rows, int columns) {
  Matrix<float> features(rows, columns);
  std::ranges::generate(features.values(), [&] { return static_cast<float>(random.normal()); });
  return features;
}

inline std::vector<double> random_weights(Random& random, int dimension) {
  std::vector<double> weights(dimension);
  std::ranges::generate(weights, [&] { return random.normal(); });
  return weights;
}

/// Groups runs of 4 and of 2 consecutive nodes.
struct RunQuantizer {
  static int level_count(int /*nodes*/) { return 2; }
  static void assign(int nodes, int level, std::vector<int>& groups) {
    for (int node = 0; node < nodes; ++node) {
      groups[node] = node >> (2 - level);
    }
  }
};

struct GraphShape {
  int nodes = 6;
  int extra_edges = 0;  ///< Beyond a spanning tree.
  bool path = false;    ///< The tree is a path, which keeps every level a path.
  double void_share = 0;
};

/// Edges point either way. A node's first features hint at its label.
inline GraphExample random_graph_example(Random& random, const GraphCrfOptions& options,
                                         GraphShape shape) {
  std::vector<Edge> edges;
  for (int index = 1; index < shape.nodes + shape.extra_edges; ++index) {
    const int node = index < shape.nodes ? index : 1 + random.below(shape.nodes - 1);
    const int other = shape.path ? node - 1 : random.below(node);
    edges.push_back(random.below(2) == 0 ? Edge{node, other} : Edge{other, node});
  }
  FeatureGraph graph{.topology = Topology(shape.nodes, edges),
                     .node_features = random_features(random, shape.nodes, options.node_features),
                     .edge_features = random_features(random, static_cast<int>(edges.size()),
                                                      options.edge_features),
                     .hierarchy = make_hierarchy(RunQuantizer{}, shape.nodes, shape.nodes)};
  for (int feature = 0; feature < options.shared_features; ++feature) {
    graph.shared_features.push_back(static_cast<float>(random.normal()));
  }
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    graph.edge_types.push_back(random.below(std::max(1, options.edge_types)));
  }
  GraphLabels truth;
  int label = 0;
  for (int node = 0; node < shape.nodes; ++node) {
    label = random.below(2) == 0 ? label : random.below(options.labels);
    graph.node_features(node, label % options.node_features) += 1;
    truth.labels.push_back(random.uniform() < shape.void_share ? void_label : label);
    truth.weights.push_back(static_cast<float>(random.uniform(0.5, 2)));
  }
  return make_graph_example(std::move(graph), std::move(truth));
}

/// Calls visit(y) for each labelling of one level, expanded to the atoms.
inline void for_each_labelling(const TrainingGraph& x, int level, int labels, auto&& visit) {
  std::vector<int> digits(x.hierarchy().group_count(level) + 1);
  while (digits.back() == 0) {
    GraphLabels y;
    for (std::size_t atom = 0; atom < x.truth().size(); ++atom) {
      y.labels.push_back(x.truth()[atom] == void_label ? void_label
                                                       : digits[x.hierarchy().groups(level)[atom]]);
    }
    visit(y);
    for (std::size_t place = 0; ++digits[place] == labels && place + 1 < digits.size(); ++place) {
      digits[place] = 0;
    }
  }
}

}  // namespace hades::test
