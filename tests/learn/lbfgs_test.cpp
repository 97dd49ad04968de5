// L-BFGS and OWL-QN, against optima that are known in closed form.
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/gradient.hpp>
#include <hades/exec/threads.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/model/multiclass.hpp>
#include <hades/workflow/piecewise.hpp>

#include "support/random_graphs.hpp"

namespace lbfgs_test {

using namespace hades;

/// Independent coins: example x says which coin was tossed, and its weight is its log-odds.
struct Coins {
  using Input = int;
  using Output = int;
  int count = 3;
  double gradient_factor = 1;                                ///< Anything else is a mistake.
  double finite_below = std::numeric_limits<double>::max();  ///< Larger weights give NaN.

  [[nodiscard]] int dimension() const { return count; }
  static double loss(int truth, int y) { return truth != y ? 1 : 0; }
  static void add_features(int x, int y, FeatureSink out) { out.add(x, y); }
  static int most_violated(Weights w, int x, int truth) { return w[x] + 1 > 2 * truth ? 1 : 0; }

  [[nodiscard]] double log_partition(Weights w, int x, FeatureSink expected) const {
    expected.add(x, gradient_factor / (1 + std::exp(-w[x])));
    return w[x] < finite_below ? std::log1p(std::exp(w[x])) : std::nan("");
  }
};

/// The coins come up heads 9, 5.5 and 2 times in 10.
const std::vector<ExampleOf<Coins>> tosses{{0, 1, 1.8}, {0, 0, 0.2}, {1, 1, 1.1},
                                           {1, 0, 0.9}, {2, 1, 0.4}, {2, 0, 1.6}};

double log_odds(double p) {
  return std::log(p / (1 - p));
}

TEST_CASE("L-BFGS finds the log-odds, and L1 and signs give exact zeros") {
  LbfgsOptions options{.lambda = 1e-9, .stop = {.gap = 1e-6}};
  const auto check = [&](const std::vector<double>& heads) {
    const Result result = Lbfgs(options).train(Coins{}, tosses);
    CHECK(result.termination == Termination::gap_reached);
    CHECK(result.certified);
    for (int coin = 0; coin < 3; ++coin) {
      CHECK(result.weights[coin] == doctest::Approx(log_odds(heads[coin])));
      CHECK((result.weights[coin] == 0) == (heads[coin] == 0.5));
    }
  };
  check({0.9, 0.55, 0.2});
  options.l1 = 0.1 / 3;  // Moves each frequency 0.1 towards a half.
  check({0.8, 0.5, 0.3});
  options.l1 = 0;
  options.signs = {Sign::nonnegative, Sign::any, Sign::nonnegative};
  check({0.9, 0.55, 0.5});
}

TEST_CASE("the bound never passes the optimum, and the primal never rises") {
  for (const double l1 : {0.0, 0.03}) {
    double highest_dual = 0;
    double primal = 1;
    const Result result = Lbfgs({.lambda = 0.1, .l1 = l1, .stop = {.gap = 1e-12}})
                              .train(Coins{}, tosses, [&](const Progress& progress) {
                                highest_dual = std::max(highest_dual, progress.dual().value_or(0));
                                CHECK(progress.primal.value_or(1) <= primal);
                                primal = progress.primal.value_or(1);
                              });
    CHECK(highest_dual <= result.primal);
    CHECK(result.primal ==
          doctest::Approx(evaluate_likelihood(Coins{}, tosses, result.weights, 0.1, l1)));
  }
}

TEST_CASE("a run that cannot go on names the reason and keeps its best weights") {
  const Lbfgs solver({.lambda = 1e-3});
  const Result walled = solver.train(Coins{.finite_below = 1}, tosses);
  CHECK(walled.termination == Termination::not_finite);
  CHECK(walled.primal < std::log(2));
  CHECK(walled.weights[0] < 1);

  const Result broken = solver.train(Coins{.finite_below = -1}, tosses);
  CHECK(broken.termination == Termination::not_finite);
  CHECK_FALSE(broken.certified);
  CHECK(broken.weights == std::vector<double>(3));

  const Result misled = solver.train(Coins{.gradient_factor = 5}, tosses);
  CHECK(misled.termination == Termination::line_search_failed);
  CHECK(misled.primal <= std::log(2) + 1e-15);

  CHECK_THROWS_AS(Lbfgs({.l1 = -1}), OptionError);
  CHECK_THROWS_AS(std::ignore = Lbfgs({.start = {1}}).train(Coins{}, tosses), OptionError);
  CHECK_THROWS_WITH(std::ignore = solver.train(Coins{.count = 2}, tosses),
                    doctest::Contains("example 4: feature index 2"));
}

TEST_CASE("the gradient checker finds a wrong expectation") {
  CHECK(check_gradient(Coins{}, tosses).passed());
  CHECK(check_gradient(Coins{.gradient_factor = 1.02}, tosses).has(FaultKind::gradient));
  CHECK(check_gradient(Coins{.finite_below = -9}, tosses).has(FaultKind::loss));
  CHECK(check_gradient(Coins{.count = 2}, tosses).has(FaultKind::exception));
}

TEST_CASE("decorrelating the features saves passes and keeps the optimum") {
  constexpr int width = 12;
  Random random(2);
  std::vector<ExampleOf<Multiclass>> dense(300);
  std::vector<ExampleOf<Multiclass>> sparse;
  for (auto& [x, truth, weight] : dense) {
    truth = random.below(4);
    sparse.push_back({{}, truth});
    for (int feature = 0; feature < width; ++feature) {
      x.dense.push_back(static_cast<float>(3 + random.normal() + (feature == truth ? 1 : 0)));
      sparse.back().input.sparse.push_back({feature, x.dense.back()});
    }
  }
  const auto check = [](const Multiclass& problem, Examples<Multiclass> examples) {
    const Result fast = Lbfgs().train(problem, examples);
    const Result plain = Lbfgs({.precondition = false}).train(problem, examples);
    CHECK(fast.passes < plain.passes);
    CHECK(fast.primal == doctest::Approx(plain.primal).epsilon(1e-4));
  };
  check(Multiclass({.labels = 4, .dense_features = width, .bias = false}), dense);
  check(Multiclass({.labels = 4, .sparse_features = width, .bias = false}), sparse);
}

std::vector<GraphExample> random_graphs(const GraphCrfOptions& options, int extra_edges) {
  Random random(1);
  std::vector<GraphExample> examples;
  while (examples.size() < 37) {
    examples.push_back(test::random_graph_example(
        random, options, {.nodes = 8, .extra_edges = extra_edges, .void_share = 0.1}));
  }
  return examples;
}

TEST_CASE("any number of threads gives the same bits") {
  const GraphCrf crf({.labels = 3, .node_features = 6000, .shared_features = 1});
  const std::vector<GraphExample> examples = random_graphs(crf.layout().options(), 0);
  const LbfgsOptions options{.stop = {.max_passes = 9}};
  const Result one = Lbfgs(options, Threads(1)).train(crf, examples);
  for (const int threads : {2, 5}) {
    CHECK(Lbfgs(options, Threads(threads)).train(crf, examples).weights == one.weights);
  }
}

TEST_CASE("on graphs with cycles the likelihood is approximate, and pseudolikelihood is not") {
  const GraphCrf crf({.labels = 3, .node_features = 3, .attractive = true});
  const std::vector<GraphExample> examples = random_graphs(crf.layout().options(), 3);
  const Lbfgs solver({.lambda = 0.1}, Threads(1));
  const Result bethe = solver.train(crf, examples);
  CHECK((bethe.approximate && !bethe.certified && !bethe.dual));
  std::vector<double> allowed = bethe.weights;
  detail::project(allowed, crf.signs());
  CHECK(allowed == bethe.weights);
  const Result pseudo =
      solver.train(WithCriterion(crf, GraphCriterion::pseudolikelihood), examples);
  CHECK((!pseudo.approximate && pseudo.certified));
}

TEST_CASE("piecewise training keeps the unary weights, and lies between unary and joint") {
  const GraphCrf crf({.labels = 3, .node_features = 3});
  const std::vector<GraphExample> examples = random_graphs(crf.layout().options(), 0);
  const LbfgsOptions options{.lambda = 0.1};
  const Lbfgs solver(options, Threads(1));
  const Result unary = solver.train(WithCriterion(crf, GraphCriterion::unary), examples);
  const Result piecewise = train_piecewise(crf, examples, options, Threads(1));
  CHECK(std::equal(unary.weights.begin(), unary.weights.begin() + 9, piecewise.weights.begin()));
  CHECK(piecewise.primal < unary.primal);
  CHECK(piecewise.primal > solver.train(crf, examples).primal);
  CHECK_FALSE(piecewise.dual);
}

}  // namespace lbfgs_test
