#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/graph/pairwise_reduction.hpp>
#include <hades/io/uai.hpp>
#include <hades/polytope/connected_subgraph.hpp>
#include <hades/polytope/map_lp.hpp>

#include "inference/random_models.hpp"
#include "polytope/small_graphs.hpp"
#include "support/real_data.hpp"

namespace hades::test::map_lp {

using Model = PairwiseModel<double>;

/// The penalties of `labels`, worked out on bit masks.
double penalties(const Model& model, const std::vector<Connectivity>& potentials,
                 const std::vector<int>& labels) {
  double sum = 0;
  for (const Connectivity& potential : potentials) {
    NodeSet object = 0;
    NodeSet background = 0;
    for (int node = 0; node < model.node_count(); ++node) {
      (labels[node] == potential.label ? object : background) |= 1U << node;
    }
    const bool holds = potential.border ? reachable(model.topology(), as_set(*potential.border),
                                                    background) == background
                                        : is_connected(model.topology(), object);
    sum += holds ? 0 : potential.penalty;
  }
  return sum;
}

double least_with(const Model& model, const std::vector<Connectivity>& potentials) {
  double least = forbidden<double>;
  for_each_labelling(model, [&](const std::vector<int>& labels, double energy) {
    least = energy < least ? std::min(least, energy + penalties(model, potentials, labels)) : least;
  });
  return least;
}

/// Hard or soft, connected or hole-free, on one label or several.
std::vector<Connectivity> random_potentials(const Model& model, int labels, Random& random) {
  std::vector<Connectivity> potentials(1 + random.below(3));
  for (Connectivity& potential : potentials) {
    potential.label = random.below(labels);
    potential.penalty = random.below(3) == 0 ? random.uniform(0, 2) : forbidden<double>;
    if (random.below(3) == 0) {
      potential.border = {0, random.below(model.node_count())};
    }
  }
  return potentials;
}

void check_is_honest(const MapResult& result, const Model& model,
                     const std::vector<Connectivity>& potentials, double least) {
  const double energy = model.energy(result.labels) + penalties(model, potentials, result.labels);
  REQUIRE((result.energy == energy || result.energy == doctest::Approx(energy)));
  REQUIRE(result.lower_bound <= least + 1e-6);
}

void check_is_optimal(const MapResult& result, double least) {
  REQUIRE((result.energy == least || result.energy == doctest::Approx(least).epsilon(1e-7)));
  REQUIRE(result.gap() == 0);
}

Model potts_grid(const Topology& grid, int labels, Random& random) {
  Model model(grid, labels);
  for (int node = 0; node < grid.node_count(); ++node) {
    for (double& energy : model.unary(node)) {
      energy = random.normal();
    }
  }
  const int potts = model.tables().add_potts();
  for (int edge = 0; edge < grid.edge_count(); ++edge) {
    model.term(edge) = {potts, random.uniform(0, 0.3)};
  }
  return model;
}

TEST_CASE("branch-and-cut proves the least energy of any pairwise model") {
  int loose_relaxations = 0;
  for (int seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    const ModelRecipe binary{.nodes = 11, .fewest_labels = 2, .most_labels = 2};
    const ModelRecipe mixed{.nodes = 7, .forbidden_share = seed % 4 == 1 ? 0.15 : 0};
    const RandomModel<double> random(seed % 2 == 0 ? binary : mixed, seed);
    const double least = least_energy(random.model);

    const MapResult exact = BranchAndCut<>().solve(random.model);
    check_is_honest(exact, random.model, {}, least);
    check_is_optimal(exact, least);
    const MapResult relaxed = LpRelaxation<>().solve(random.model);
    check_is_honest(relaxed, random.model, {}, least);
    loose_relaxations += relaxed.gap() > 0 ? 1 : 0;
  }
  CHECK(loose_relaxations > 50);
}

TEST_CASE("the short forms of binary and Potts edges give the bound of the full tables") {
  for (int seed = 0; seed < 100; ++seed) {
    const int labels = 2 + seed % 2;
    const RandomModel<double> random({.nodes = 9, .fewest_labels = labels, .most_labels = labels},
                                     seed);
    // A further label, forbidden everywhere, forces the full form.
    Model padded(random.model.topology(), labels + 1);
    for (int node = 0; node < padded.node_count(); ++node) {
      padded.unary(node) << random.model.unary(node), forbidden<double>;
    }
    for (int edge = 0; edge < padded.edge_count(); ++edge) {
      padded.term(edge).table = padded.tables().add(labels + 1, labels + 1, [&](int from, int to) {
        return std::max(from, to) < labels ? random.model.edge_energy(edge, from, to)
                                           : forbidden<double>;
      });
    }
    REQUIRE(LpRelaxation<>().solve(random.model).lower_bound ==
            doctest::Approx(LpRelaxation<>().solve(padded).lower_bound));
  }
}

TEST_CASE("a frustrated triangle has the half-integral solution") {
  const Topology triangle(3, {{0, 1}, {1, 2}, {2, 0}});
  Model model(triangle, 2);
  model.tables().add(2, 2, [](int from, int to) { return from == to ? 1 : 0; });
  LpRelaxation<> relaxation;
  const MapResult& result = relaxation.solve(model);
  CHECK(result.lower_bound == doctest::Approx(0));
  CHECK(result.energy == 1);
  CHECK(relaxation.marginals().view().isConstant(0.5));
}

TEST_CASE("with connectivity potentials every solver is honest, and branch-and-cut optimal") {
  Random random(6);
  int binding = 0;
  for (int seed = 0; seed < 900; ++seed) {
    CAPTURE(seed);
    const int labels = 2 + seed % 2;
    const RandomModel<double> any({.nodes = labels == 2 ? 11 : 7,
                                   .fewest_labels = labels,
                                   .most_labels = labels,
                                   .forest = seed % 5 == 0,
                                   .forbidden_share = seed % 7 == 0 ? 0.1 : 0},
                                  seed);
    const Topology grid = labels == 2 ? grid_topology(3, 4) : grid_topology(2, 4);
    const Model model = seed % 3 == 0 ? potts_grid(grid, labels, random) : any.model;
    const std::vector<Connectivity> potentials = random_potentials(model, labels, random);
    const double least = least_with(model, potentials);
    binding += least > least_energy(model) ? 1 : 0;

    const MapResult exact = BranchAndCut<>({potentials}).solve(model);
    check_is_honest(exact, model, potentials, least);
    check_is_optimal(exact, least);
    check_is_honest(LpRelaxation<>({potentials}).solve(model), model, potentials, least);
    check_is_honest(Connected<Trws<double>>(potentials).solve(model), model, potentials, least);
  }
  CHECK(binding > 400);
}

TEST_CASE("beyond brute force, the two exact methods agree where there are no pairwise terms") {
  Random random(13);
  const Topology grid = grid_topology(9, 10);
  for (int trial = 0; trial < 30; ++trial) {
    CAPTURE(trial);
    std::vector<double> weights(grid.node_count());
    std::ranges::generate(weights, [&] { return random.normal(); });
    Model model(grid, 2);
    model.tables().add_truncated_linear(0);
    model.unaries().col(1) = -view(weights);
    check_is_optimal(BranchAndCut<>({.potentials = {{.label = 1}}}).solve(model),
                     -max_weight_connected_subgraph(grid, weights).weight);
  }
}

TEST_CASE("the relaxation's solution violates no separator inequality") {
  Random random(7);
  const Topology grid = grid_topology(3, 4);
  for (int trial = 0; trial < 30; ++trial) {
    Model model = potts_grid(grid, 2, random);
    model.unaries().col(1).array() += 0.5;
    LpRelaxation<> relaxation({.potentials = {{.label = 1}}});
    relaxation.solve(model);
    std::vector<double> y(grid.node_count());
    view(y) = relaxation.marginals().view().col(1);
    REQUIRE(largest_violation(grid, y) <= 2 * detail::lp_tolerance);
  }
}

TEST_CASE("repair meets any mix of hard constraints on a connected graph") {
  Random random(8);
  const Topology grid = grid_topology(5, 6);
  for (int trial = 0; trial < 500; ++trial) {
    CAPTURE(trial);
    const int labels = 2 + trial % 3;
    const Model model = potts_grid(grid, labels, random);
    std::vector<Connectivity> potentials;
    for (int label = 0; label < labels; ++label) {
      potentials.push_back({.label = label});
      if (random.below(2) == 0) {
        potentials.push_back(hole_free(label, grid_border(5, 6)));
      }
    }
    const MapResult result = Connected<Trws<double>>(potentials).solve(model);
    REQUIRE(penalties(model, potentials, result.labels) == 0);
    REQUIRE(result.energy == model.energy(result.labels));
  }
}

TEST_CASE("the heuristic bridges a stray that pays for it and drops one that does not") {
  const Topology line = grid_topology(1, 8);
  Model model(line, 2);
  model.tables().add_truncated_linear(0);
  model.unaries().col(1) << -1, 2, -9, -9, 1, 1, -3, 5;
  CHECK(Connected<Trws<double>>({{.label = 1}}).solve(model).labels ==
        std::vector{0, 0, 1, 1, 1, 1, 1, 0});
}

TEST_CASE("a hole is filled or opened, whichever is cheaper") {
  const Topology grid = grid_topology(3, 3);
  Model model(grid, 2);
  model.tables().add_truncated_linear(0);
  BranchAndCut<> solver({.potentials = {hole_free(1, grid_border(3, 3))}});
  model.unaries().col(1) << -3, -2, -3, -3, 1, -3, -3, -3, -3;
  CHECK(solver.solve(model).labels == std::vector(9, 1));
  model.unary(4)[1] = 5;
  CHECK(solver.solve(model).labels == std::vector{1, 0, 1, 1, 0, 1, 1, 1, 1});
}

TEST_CASE("under any time limit the constraint holds and the bound is valid") {
  Random random(9);
  const Topology grid = grid_topology(12, 12);
  Model model = potts_grid(grid, 2, random);
  model.unaries().col(1).array() += 0.5;
  const double least = BranchAndCut<>({.potentials = {{.label = 1}}}).solve(model).energy;
  for (const double seconds : {0.0, 1e-3, 3e-3, 1e-2}) {
    const LpOptions options{{{.label = 1}}, seconds};
    for (const MapResult& result : {MapResult(BranchAndCut<>(options).solve(model)),
                                    MapResult(LpRelaxation<>(options).solve(model))}) {
      CHECK(detail::ConnectedRegion({.label = 1}, grid).is_connected(result.labels));
      CHECK(result.energy == model.energy(result.labels));
      CHECK(result.lower_bound <= least + 1e-9);
      CHECK(std::isfinite(result.lower_bound));
    }
  }
}

TEST_CASE("an empty model has energy 0, and bad potentials are refused") {
  const LpOptions connected{.potentials = {{.label = 1}}};
  CHECK(BranchAndCut<>(connected).solve(Model()).energy == 0);
  CHECK(LpRelaxation<>(connected).solve(Model()).gap() == 0);

  Random random;
  const Topology grid = grid_topology(2, 2);
  const Model model = potts_grid(grid, 2, random);
  const auto solve = [&](const Connectivity& potential) {
    BranchAndCut<>({.potentials = {potential}}).solve(model);
  };
  CHECK_THROWS_WITH(solve({.label = 2}), doctest::Contains("label 2"));
  CHECK_THROWS_WITH(solve({.penalty = -1}), doctest::Contains("penalty is -1"));
  CHECK_THROWS_WITH(solve(hole_free(1, {4})), doctest::Contains("node 4"));
}

/// Clp, gone wrong in a chosen way.
struct BrokenProgram : ClpProgram {
  using ClpProgram::ClpProgram;

  LpStatus solve(double seconds) {
    ClpProgram::solve(seconds);
    zeros.assign(ClpProgram::duals().size(), 0);
    return claim;
  }
  [[nodiscard]] std::span<const double> duals() const { return zeros; }

  inline static LpStatus claim = LpStatus::failed;
  std::vector<double> zeros;
};

TEST_CASE("a failed solve, an unproved optimum and a false infeasibility are errors") {
  const Topology triangle(3, {{0, 1}, {1, 2}, {2, 0}});
  Model model(triangle, 2);
  model.tables().add(2, 2, [](int from, int to) { return from == to ? 1 : 0; });
  for (const LpStatus claim : {LpStatus::failed, LpStatus::optimal, LpStatus::infeasible}) {
    BrokenProgram::claim = claim;
    BranchAndCut<Trws<double>, BrokenProgram> solver;
    CHECK_THROWS_WITH(solver.solve(model), doctest::Contains("failed numerically"));
  }
}

REAL_DATA_TEST_CASE("branch-and-cut proves the known optima of UAI models", "uai") {
  const std::vector<std::pair<std::string, double>> optima{
      {"Grids_11", -387.894789},      {"Grids_15", -635.450992},
      {"MAP_Grids_26", -3051.012758}, {"MAP_Segmentation_11", 312.759665},
      {"Segmentation_11", 56.036789}, {"pdb1rb9", 42.914126}};
  for (const auto& [name, optimum] : optima) {
    CAPTURE(name);
    const PairwiseReduction reduction(read_uai(data_path("uai") / (name + ".uai")));
    check_is_optimal(BranchAndCut<>().solve(reduction.model()), optimum);
  }
}

}  // namespace hades::test::map_lp
