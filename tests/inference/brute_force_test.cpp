// One harness that holds every MAP method against enumeration.
#include <algorithm>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/auto_solver.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/max_product.hpp>

#include "inference/random_models.hpp"

namespace brute_force_test {

using namespace hades;
using namespace hades::test;

enum class Claim { bounded, exact };

template <MapSolver Solver>
void check_against_brute_force(Solver solver, const ModelRecipe& recipe, Claim claim,
                               int models = 60) {
  using Scalar = typename Solver::Scalar;
  const double slack = recipe.scale * (std::same_as<Scalar, float> ? 1e-4 : 1e-10);
  for (int seed = 0; seed < models; ++seed) {
    CAPTURE(seed);
    const RandomModel<Scalar> random(recipe, seed);
    const double optimum = least_energy(random.model);
    const MapResult& result = solver.solve(random.model);
    for (int node = 0; node < recipe.nodes; ++node) {
      REQUIRE(result.labels.at(node) >= 0);
      REQUIRE(result.labels.at(node) < random.model.label_count(node));
    }
    CHECK(result.energy == random.model.energy(result.labels));
    CHECK(result.lower_bound <= optimum + slack);
    CHECK(result.lower_bound <= result.energy);
    if (claim == Claim::exact) {
      CHECK(result.energy <= optimum + slack);
      CHECK(result.gap() <= slack);
    }
  }
}

TEST_CASE_TEMPLATE("message passing is exact on forests and bounded on loops", Solver,
                   BeliefPropagation<float>, Trws<float>, Trws<double>) {
  for (const bool forest : {true, false}) {
    const Claim claim = forest ? Claim::exact : Claim::bounded;
    for (const double share : {0.0, 0.25}) {
      check_against_brute_force(Solver{}, {.forest = forest, .forbidden_share = share}, claim);
    }
    for (const int labels : {2, 3, 7, 16, 21, 32, 40}) {
      CAPTURE(labels);
      check_against_brute_force(Solver{}, {labels < 8 ? 5 : 3, labels, labels, forest}, claim, 12);
    }
    check_against_brute_force(Solver{}, {3, 1, 50, forest}, claim, 30);
  }
}

TEST_CASE("damped belief propagation, ICM and expansion return what they claim") {
  for (const double share : {0.0, 0.25}) {
    const ModelRecipe recipe{.forbidden_share = share};
    check_against_brute_force(BeliefPropagation<double>({.damping = 0.5}), recipe, Claim::bounded);
    check_against_brute_force(Icm<double>{}, recipe, Claim::bounded);
    check_against_brute_force(AlphaExpansion<double>{}, recipe, Claim::bounded);
  }
}

TEST_CASE_TEMPLATE("a graph cut is exact on submodular models", Scalar, float, double) {
  for (const double share : {0.0, 0.15}) {
    for (const double scale : {1.0, 4.0}) {
      const ModelRecipe recipe{10, 2, 2, false, Terms::submodular, share, scale};
      check_against_brute_force(GraphCut<Scalar>{}, recipe, Claim::exact, 100);
    }
    check_against_brute_force(GraphCut<Scalar>{}, {10, 1, 2, false, Terms::metric, share},
                              Claim::exact);
  }
}

TEST_CASE("the default solver proves the optimum of small models") {
  for (const double share : {0.0, 0.1, 0.3}) {
    check_against_brute_force(AutoSolver<double>{}, {7, 2, 4, false, Terms::any, share},
                              Claim::exact, 150);
    check_against_brute_force(AutoSolver<double>{}, {12, 2, 2, false, Terms::any, share / 3},
                              Claim::exact);
  }
}

TEST_CASE("the default solver's bound holds when its work runs out") {
  check_against_brute_force(AutoSolver<double>({.work = 2e5}), {14, 2, 2}, Claim::bounded, 200);
}

TEST_CASE("bounds hold where a huge number stands in for a forbidden state") {
  for (const double huge : {1e6, 1e9, 1e20, 3e38}) {
    for (int seed = 0; seed < 300; ++seed) {
      CAPTURE(huge);
      CAPTURE(seed);
      const RandomModel<float> random({7, 2, 2, false, Terms::any, 0.15, 1, huge}, seed);
      const double optimum = least_energy(random.model);
      if (optimum < huge / 100) {
        REQUIRE(Trws<float>{}.solve(random.model).lower_bound <= optimum + 1e-3);
        REQUIRE(Qpbo<float>{}.solve(random.model).lower_bound <= optimum + 1e-3);
      }
    }
  }
}

TEST_CASE("a cut through hubs has the energy of dynamic programming") {
  constexpr int nodes = 12'000;
  std::vector<Edge> edges{{0, 1}};
  for (int leaf = 2; leaf < nodes; ++leaf) {
    edges.push_back(leaf % 2 == 0 ? Edge{0, leaf} : Edge{leaf, 1});
  }
  const Topology two_stars(nodes, edges);
  for (int seed = 0; seed < 8; ++seed) {
    Random random(seed);
    PairwiseModel<double> model(two_stars, 2);
    std::ranges::generate(model.unaries().reshaped(), [&] { return random.normal(); });
    model.tables().add_potts();
    const int repulsive = model.tables().add(Eigen::Matrix2d::Identity());
    for (int edge = 0; edge < model.edge_count(); ++edge) {
      model.term(edge) = {seed % 2 == 1 && edge % 3 == 0 ? repulsive : 0, random.uniform(1, 9)};
    }
    const MapResult cut = Qpbo<double>{}.solve(model);
    CHECK(cut.energy == doctest::Approx(Trws<double>{}.solve(model).energy).epsilon(1e-10));
    CHECK(cut.gap() == 0);
  }
}

TEST_CASE("the nodes that QPBO labels are part of an optimum") {
  int labelled = 0;
  int left = 0;
  Qpbo<double> solver;
  for (const double share : {0.0, 0.08}) {
    const ModelRecipe recipe{10, 2, 2, false, Terms::any, share};
    check_against_brute_force(solver, recipe, Claim::bounded, 200);
    for (int seed = 0; seed < 200; ++seed) {
      RandomModel<double> random(recipe, seed);
      const double optimum = least_energy(random.model);
      solver.solve(random.model);
      for (int node = 0; node < recipe.nodes; ++node) {
        const int label = solver.persistent_labels()[node];
        ++(label == unlabelled ? left : labelled);
        if (label != unlabelled) {
          random.model.unary(node)[1 - label] = forbidden<double>;
        }
      }
      CHECK(least_energy(random.model) == optimum);
    }
  }
  CHECK(labelled > 2000);
  CHECK(left > 50);
}

TEST_CASE("no single change improves on ICM, and no expansion move on expansion of a metric") {
  for (int seed = 0; seed < 120; ++seed) {
    const RandomModel<double> random({6, seed % 2 == 0 ? 4 : 1, 4 + seed % 2, false, Terms::metric},
                                     seed);
    const MapResult modes = Icm<double>{}.solve(random.model);
    const MapResult expanded = AlphaExpansion<double>{}.solve(random.model);
    double best_change = forbidden<double>;
    double best_move = forbidden<double>;
    for_each_labelling(random.model, [&](const std::vector<int>& labels, double energy) {
      int changes = 0;
      std::set<int> new_labels;
      for (int node = 0; node < 6; ++node) {
        changes += labels[node] != modes.labels[node] ? 1 : 0;
        if (labels[node] != expanded.labels[node]) {
          new_labels.insert(labels[node]);
        }
      }
      best_change = changes <= 1 ? std::min(best_change, energy) : best_change;
      best_move = new_labels.size() <= 1 ? std::min(best_move, energy) : best_move;
    });
    CHECK(modes.energy == doctest::Approx(best_change));
    CHECK(expanded.energy == doctest::Approx(best_move));
  }
}

}  // namespace brute_force_test
