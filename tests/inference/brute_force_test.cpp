// One harness that holds every MAP method against enumeration.
#include <doctest/doctest.h>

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
      CHECK(result.gap() == 0);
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

}  // namespace brute_force_test
