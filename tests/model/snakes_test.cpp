// Snakes (Nowozin et al., Decision Tree Fields, ICCV 2011): a cell shows only the way to the next
// one, so its number along the snake can come from the pairwise terms alone.
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/inference/max_product.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/model/graph_crf.hpp>

#include "support/real_data.hpp"

namespace {

using namespace hades;

constexpr std::string_view symbols = ".UDLR";
constexpr int symbol_count = symbols.size();
constexpr int cell_width = 9 * symbol_count;
constexpr int edge_width = 2 * symbol_count;

/// A cell has the symbols of its 3 x 3 neighbourhood, and an edge those of its two ends.
FeatureGraph snake_graph(const std::vector<std::string>& picture) {
  const int rows = static_cast<int>(picture.size());
  const int columns = static_cast<int>(picture[0].size());
  const auto symbol_at = [&](int row, int column) {
    const bool inside = row >= 0 && row < rows && column >= 0 && column < columns;
    return inside ? static_cast<int>(symbols.find(picture[row][column])) : 0;
  };
  Matrix<float> cells(rows * columns, cell_width);
  for (int cell = 0; cell < cells.rows(); ++cell) {
    for (int near = 0; near < 9; ++near) {
      const int symbol = symbol_at(cell / columns + near / 3 - 1, cell % columns + near % 3 - 1);
      cells(cell, near * symbol_count + symbol) = 1;
    }
  }
  FeatureGraph graph = grid_graph(rows, columns, std::move(cells));
  graph.edge_features.assign(graph.topology.edge_count(), edge_width);
  for (int edge = 0; edge < graph.topology.edge_count(); ++edge) {
    const auto [from, to] = graph.topology.edge(edge);
    graph.edge_features(edge, symbol_at(from / columns, from % columns)) = 1;
    graph.edge_features(edge, symbol_count + symbol_at(to / columns, to % columns)) = 1;
  }
  return graph;
}

std::vector<GraphExample> read_snakes(const char* name) {
  std::ifstream file(test::data_path("snakes") / name);
  std::vector<GraphExample> examples;
  int rows = 0;
  int columns = 0;
  while (file >> rows >> columns) {
    std::vector<std::string> picture(rows);
    for (std::string& row : picture) {
      file >> row;
    }
    GraphLabels truth;
    for (int cell = 0; cell < rows * columns; ++cell) {
      file >> truth.labels.emplace_back();
    }
    examples.push_back(make_graph_example(snake_graph(picture), std::move(truth)));
  }
  return examples;
}

double snake_accuracy(int edge_types) {
  const GraphCrf<Trws<float>> crf({.labels = 11,
                                   .node_features = cell_width,
                                   .edge_types = edge_types,
                                   .edge_features = edge_width});
  const Bcfw solver{{.lambda = 0.01, .stop = {.gap = 0.1, .max_passes = 60}}};
  const Result result = solver.train(crf, read_snakes("train.txt"));
  double wrong = 0;
  int cells = 0;
  for (const auto& [x, truth, weight] : read_snakes("test.txt")) {
    wrong += crf.loss(truth, crf.predict(result.weights, x.graph()));
    cells += x.graph().topology.node_count();
  }
  REQUIRE(cells == 3750);
  return 1 - wrong / cells;
}

}  // namespace

REAL_DATA_TEST_CASE("edge features solve Snakes, and unary terms do not", "snakes") {
  const double with_edges = snake_accuracy(2);
  const double unary_only = snake_accuracy(0);
  MESSAGE("test cells right: ", with_edges, " with edge features, ", unary_only, " without");
  CHECK(with_edges >= 0.95);
  CHECK(with_edges >= unary_only + 0.1);
}
