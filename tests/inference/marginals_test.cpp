// Sum-product and mean field against enumeration.
#include <cmath>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include <hades/inference/mean_field.hpp>
#include <hades/inference/sum_product.hpp>

#include "inference/random_models.hpp"

namespace marginals_test {

using namespace hades;
using namespace hades::test;

static_assert(MarginalSolver<SumProduct<double>> && MarginalSolver<MeanField<double>>);

double enumerated_log_z(const PairwiseModel<double>& model) {
  const double least = least_energy(model);
  double sum = 0;
  for_each_labelling(model, [&](const auto&, double energy) { sum += std::exp(least - energy); });
  return least == forbidden<double> ? -least : std::log(sum) - least;
}

void check_distributions(const Marginals& marginals) {
  for (int node = 0; node < marginals.node_count(); ++node) {
    CHECK(std::ranges::min(marginals[node]) >= 0);
    CHECK(std::reduce(marginals[node].begin(), marginals[node].end()) == doctest::Approx(1));
  }
}

void check_exact(const PairwiseModel<double>& model, const MarginalResult& result) {
  const double log_z = enumerated_log_z(model);
  check_distributions(result.marginals);
  CHECK(result.kind == LogZKind::exact);
  if (log_z == -forbidden<double>) {
    CHECK(result.log_z == log_z);
    return;
  }
  CHECK(result.log_z == doctest::Approx(log_z).epsilon(1e-10));
  Marginals left = result.marginals;
  for_each_labelling(model, [&](const std::vector<int>& labels, double energy) {
    for (int node = 0; node < model.node_count(); ++node) {
      left[node][labels[node]] -= std::exp(-energy - log_z);
    }
  });
  for (int node = 0; node < model.node_count(); ++node) {
    CHECK(std::ranges::all_of(left[node], [](double error) { return std::abs(error) < 1e-8; }));
  }
}

TEST_CASE("sum-product is exact on forests, at any scale") {
  SumProduct<double> solver;
  for (const ModelRecipe& recipe :
       {ModelRecipe{.forest = true}, ModelRecipe{.forest = true, .forbidden_share = 0.25},
        ModelRecipe{.forest = true, .scale = 1e5}, ModelRecipe{8, 2, 2, true},
        ModelRecipe{.forest = true, .forbidden_share = 0.3, .scale = 250},
        ModelRecipe{3, 1, 20, true, Terms::metric, 0.1}}) {
    for (int seed = 0; seed < 40; ++seed) {
      const RandomModel<double> random(recipe, seed);
      check_exact(random.model, solver.solve(random.model));
    }
  }
}

TEST_CASE("sum-product is exact on truncated-linear terms of any weight") {
  for (const double weight : {0.0, 30.0, 300.0, 1e6}) {
    for (int seed = 0; seed < 10; ++seed) {
      RandomModel<double> random({3, 9, 12, true, Terms::metric, 0.1, weight + 1}, seed);
      for (int edge = 0; edge < random.model.edge_count(); ++edge) {
        random.model.term(edge).weight *= weight;
      }
      check_exact(random.model, SumProduct<double>{}.solve(random.model));
    }
  }
}

TEST_CASE("sum-product is exact where edges share a table at different weights") {
  const Topology chain = grid_topology(1, 5);
  PairwiseModel<double> model(chain, 3);
  SumProduct<double> solver;
  Random random;
  for (int trial = 0; trial < 20; ++trial) {
    model.tables().clear();
    model.tables().add(3, 3, [&](int, int) { return random.normal(); });
    for (int edge = 0; edge < model.edge_count(); ++edge) {
      model.term(edge).weight = 1 + random.below(2);
    }
    check_exact(model, solver.solve(model));
  }
}

TEST_CASE("loopy sum-product is close under weak coupling") {
  for (int seed = 0; seed < 40; ++seed) {
    RandomModel<double> random({.fewest_labels = 2}, seed);
    for (int edge = 0; edge < random.model.edge_count(); ++edge) {
      random.model.term(edge).weight *= 0.1;
    }
    const MarginalResult result = SumProduct<double>{}.solve(random.model);
    CHECK(result.converged);
    CHECK(std::abs(result.log_z - enumerated_log_z(random.model)) < 5e-3);
  }
}

TEST_CASE("a labelling leads loopy sum-product to the major mode") {
  const Topology grid = grid_topology(4, 4);
  PairwiseModel<double> model(grid, 2);
  model.tables().add(2, 2, [](int from, int to) { return from == to ? 0 : 6; });
  for (int node = 0; node < 4; ++node) {
    model.unary(node)[1] = 3;
  }
  model.unary(15)[0] = 5;  // The last node speaks first, and wins over all the others.
  SumProduct<double> solver;
  const double log_z = enumerated_log_z(model);
  CHECK(solver.solve(model).log_z < log_z - 1);
  CHECK(std::abs(solver.solve(model, std::vector<int>(16, 0)).log_z - log_z) < 0.01);
}

TEST_CASE("loopy marginals stay finite, and mean field stays below log Z") {
  for (const ModelRecipe& recipe :
       {ModelRecipe{}, ModelRecipe{.forbidden_share = 0.2}, ModelRecipe{.scale = 1e200}}) {
    for (int seed = 0; seed < 60; ++seed) {
      const RandomModel<double> random(recipe, seed);
      const double log_z = enumerated_log_z(random.model);
      const MarginalResult loopy = SumProduct<double>({.max_sweeps = 50}).solve(random.model);
      check_distributions(loopy.marginals);
      CHECK((std::isfinite(loopy.log_z) || loopy.log_z == log_z));
      const MarginalResult field = MeanField<double>{}.solve(random.model);
      check_distributions(field.marginals);
      CHECK(field.log_z <= log_z + 1e-10 * recipe.scale);
    }
  }
}

TEST_CASE("mean field reports the entropy minus the expected energy of its marginals") {
  for (int seed = 0; seed < 60; ++seed) {
    const RandomModel<double> random({4, seed % 2 == 0 ? 1 : 9, 9}, seed);
    const MarginalResult result = MeanField<double>{}.solve(random.model);
    double bound = 0;
    for_each_labelling(random.model, [&](const std::vector<int>& labels, double energy) {
      double probability = 1;
      for (int node = 0; node < 4; ++node) {
        probability *= result.marginals[node][labels[node]];
      }
      bound -= probability * (energy + std::log(probability));
    });
    CHECK(result.converged);
    CHECK(result.log_z == doctest::Approx(bound).epsilon(1e-10));
  }
}

}  // namespace marginals_test
