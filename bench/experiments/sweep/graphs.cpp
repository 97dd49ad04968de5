// The graph CRF with every learner, on generated grids of many shapes. The command reaches this
// model only through images, so command.py leaves it out.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include <hades/model/graph_crf.hpp>
#include <hades/workflow/make_task.hpp>

#include "support/figure.hpp"

namespace graph_bench {

using namespace hades;

struct Shape {
  int labels = 5;
  int graphs = 200;
  int side = 10;
  int edge_features = 0;
};

constexpr int node_features = 20;
constexpr double time_limit = 3;

/// Square patches of one label each, whose cells lie in overlapping Gaussian clouds.
ExampleOf<GraphCrf<>> make_grid(const Shape& shape, const Matrix<float>& centres, Random& random) {
  constexpr int patch = 4;
  const auto noise = [&] { return static_cast<float>(random.normal()); };
  std::vector<int> patches(shape.side * shape.side);
  std::ranges::generate(patches, [&] { return random.below(shape.labels); });
  Matrix<float> cells(shape.side * shape.side, node_features);
  std::ranges::generate(cells.values(), noise);
  std::vector<int> truth;
  for (int cell = 0; cell < cells.rows(); ++cell) {
    truth.push_back(patches[cell / shape.side / patch * shape.side + cell % shape.side / patch]);
    cells.row(cell) += centres.row(truth.back());
  }
  FeatureGraph graph = grid_graph(shape.side, shape.side, std::move(cells));
  if (shape.edge_features > 0) {
    graph.edge_features.resize(graph.topology.edge_count(), shape.edge_features);
    std::ranges::generate(graph.edge_features.values(), [&] { return std::abs(noise()); });
  }
  return make_graph_example(std::move(graph), {truth});
}

void train_with_every_learner(const Shape& shape) {
  Random random(1);
  Matrix<float> centres(shape.labels, node_features);
  std::ranges::generate(centres.values(), [&] { return 0.5 * random.normal(); });
  std::vector<ExampleOf<GraphCrf<>>> examples;
  for (int index = 0; index < shape.graphs; ++index) {
    examples.push_back(make_grid(shape, centres, random));
  }
  const GraphCrf<> crf({.labels = shape.labels,
                        .node_features = node_features,
                        .edge_types = 2,
                        .edge_features = shape.edge_features});
  const double lambda = 1.0 * node_features / shape.graphs;
  const TrainingTask task = make_task(
      crf, examples,
      {.lambda = lambda, .gap = 0.05, .likelihood_lambda = lambda, .likelihood_gap = 0.01});
  for (const std::string_view solver : solver_names) {
    TrainingOptions options{.solver = std::string(solver), .time_limit = time_limit, .threads = 1};
    options.max_passes = options.has_bound() ? 1e6 : 20;
    const Result result = train(task, options).result;
    const detail::Stopwatch clock;
    benchmark::DoNotOptimize(crf.predict(result.weights, examples[0].input.graph()));
    const double prediction = clock.seconds();
    std::cout << std::setprecision(3) << "  " << solver << ": " << result.seconds << " s, "
              << result.passes << " passes, " << name_of(result.termination) << "; a prediction "
              << 1e3 * prediction << " ms\n";
  }
}

const bool registered = [] {
  for (const Shape shape : std::vector<Shape>{{.labels = 2},
                                              {.labels = 5},
                                              {.labels = 50},
                                              {.labels = 500, .graphs = 10, .side = 5},
                                              {.graphs = 5},
                                              {.graphs = 2000},
                                              {.graphs = 5000, .side = 2},
                                              {.graphs = 8, .side = 100},
                                              {.edge_features = 10},
                                              {.labels = 50, .graphs = 20, .edge_features = 10}}) {
    bench::register_once(concatenate("graph/labels:", shape.labels, "/graphs:", shape.graphs,
                                     "/side:", shape.side, "/edge_features:", shape.edge_features),
                         [shape] { train_with_every_learner(shape); });
  }
  return true;
}();

}  // namespace graph_bench
