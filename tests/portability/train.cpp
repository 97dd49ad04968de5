// Trains with the headers that need Eigen alone, to try them on another toolchain. It has no test
// framework, so that any cross compiler can build it.
#ifdef _WIN32
#include <windows.h>  // Users include it first, and it defines words such as `near` as macros.
#endif

#include <cmath>
#include <iostream>
#include <vector>

#include <hades/hades.hpp>

namespace {

using hades::require;

/// One example of each of two classes, whose optimum is known.
struct TwoClasses {
  using Input = double;
  using Output = int;
  static constexpr bool exact_oracle = true;

  static int dimension() { return 2; }
  static double loss(int truth, int y) { return y == truth ? 0 : 1; }
  static void add_features(double x, int y, hades::FeatureSink out) { out.add(y, x); }
  static int most_violated(hades::Weights w, double x, int truth) {
    return 1 + (w[1 - truth] - w[truth]) * x > 0 ? 1 - truth : truth;
  }
};

void reaches_the_optimum() {
  const std::vector<hades::ExampleOf<TwoClasses>> examples{{1, 0}, {-1, 1}};
  const hades::CheckReport report = hades::check_problem(TwoClasses{}, examples);
  require(report.passed(), report.summary());
  const hades::Result result =
      hades::Bcfw{{.lambda = 0.1, .stop = {.gap = 1e-9}}}.train(TwoClasses{}, examples);
  // The shortest weights with a margin of 1 are (1/2, -1/2), which cost lambda / 4.
  require(result.certified && std::abs(result.primal - 0.025) < 1e-9, "the primal is ",
          result.primal);
}

/// Grids whose upper rows have one label and whose lower rows have the other, with noisy features.
std::vector<hades::GraphExample> make_grids(int count) {
  constexpr int side = 4;
  hades::Random random(1);
  std::vector<hades::GraphExample> examples;
  for (int example = 0; example < count; ++example) {
    hades::Matrix<float> features(side * side, 2);
    std::vector<int> labels;
    for (int cell = 0; cell < side * side; ++cell) {
      labels.push_back(cell / side > example % side ? 1 : 0);
      features(cell, labels.back()) = static_cast<float>(1 + random.uniform());
    }
    examples.push_back(
        hades::make_graph_example(hades::grid_graph(side, side, features), {labels}));
  }
  return examples;
}

void trains_alike_on_any_number_of_threads() {
  const std::vector<hades::GraphExample> examples = make_grids(16);
  const hades::GraphCrf crf({.labels = 2, .node_features = 2, .edge_types = 2});
  const auto train = [&](int threads) {
    const hades::BcfwOptions options{.lambda = 0.01, .stop = {.max_passes = 10}, .batch_size = 8};
    return hades::Bcfw{options, hades::parse_schedule("eps=0.25+rpl"), hades::Threads{threads}}
        .train(crf, examples)
        .weights;
  };
  const std::vector<double> weights = train(3);
  require(weights == train(1), "the weights depend on the number of threads");
  for (const hades::GraphExample& example : examples) {
    require(crf.predict(weights, example.input).labels == example.truth.labels,
            "a training grid is labelled wrongly");
  }
}

}  // namespace

int main() {
  try {
    reaches_the_optimum();
    trains_alike_on_any_number_of_threads();
  } catch (const hades::Error& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
  std::cout << "trained\n";
}
