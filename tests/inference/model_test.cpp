// The pairwise model's checks, the solvers as workspaces, and Boost graphs as topologies.
#include <limits>
#include <vector>

#include <boost/graph/adjacency_list.hpp>
#include <doctest/doctest.h>

#include <hades/graph/boost_graph.hpp>
#include <hades/inference/any_solver.hpp>
#include <hades/inference/auto_solver.hpp>

#include "inference/random_models.hpp"

namespace model_test {

using namespace hades;
using namespace hades::test;
using doctest::Contains;

static_assert(WarmMapSolver<BeliefPropagation<float>> && WarmMapSolver<Trws<double>>);

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Triangle {
  Topology topology{3, {{0, 1}, {1, 2}, {2, 0}}};
  PairwiseModel<double> model{topology, 2};
};

TEST_CASE_FIXTURE(Triangle, "a bad model is refused with its cause") {
  Trws<double> solver;
  CHECK_THROWS_WITH(solver.solve(model), "edge 0 uses table 0, but the model has 0 tables");
  model.tables().add(Eigen::Matrix<double, 2, 3>::Zero());
  CHECK_THROWS_WITH(solver.solve(model), Contains("needs a table of 2 x 2 entries"));
  model.tables().clear();
  CHECK_THROWS_WITH(model.tables().add(2, 2, [](int row, int) { return row * not_a_number; }),
                    Contains("entry (0, 0) of table 0 is"));
  model.tables().add_potts();
  model.term(1).weight = -1;
  CHECK_THROWS_WITH(solver.solve(model), Contains("edge 1 has weight -1"));
  model.term(1).weight = 1;
  for (const double energy : {not_a_number, -forbidden<double>}) {
    model.unary(2)[1] = energy;
    CHECK_THROWS_WITH(solver.solve(model), Contains("label 1 of node 2 has energy"));
  }
  CHECK_THROWS_WITH((void)model.energy(std::vector{0, 2, 0}), Contains("node 1 has label 2"));
  CHECK_THROWS_WITH(model.reset(topology, 0), Contains("node 0 has 0 labels"));
  CHECK_THROWS_AS(Trws<double>({.damping = 0.5}), OptionError);
}

TEST_CASE_FIXTURE(Triangle, "a cut refuses what it cannot solve, and judges edges by their sum") {
  model.tables().add(Eigen::Matrix2d::Identity());
  CHECK_THROWS_WITH(GraphCut<double>{}.solve(model), Contains("needs a submodular model"));

  const Topology doubled(2, {{0, 1}, {1, 0}});
  model.reset(doubled, 2);
  model.term(1) = {model.tables().add_potts(), 3};
  CHECK(GraphCut<double>{}.solve(model).energy == 1);

  model.reset(doubled, 3);
  CHECK_THROWS_WITH(Qpbo<double>{}.solve(model), Contains("node 0 has 3"));
}

TEST_CASE_FIXTURE(Triangle, "infeasible is said only where it is proved") {
  model.tables().add(2, 2, [](int from, int to) { return from == to ? forbidden<double> : 0; });
  CHECK(Trws<double>{}.solve(model).feasibility() == Feasibility::none_found);
  CHECK(AutoSolver<double>{}.solve(model).feasibility() == Feasibility::infeasible);
  model.unary(0)[0] = forbidden<double>;
  CHECK(BeliefPropagation<double>{}.solve(model).feasibility() == Feasibility::infeasible);
}

TEST_CASE_TEMPLATE("ties go to the lowest label, and earlier calls leave no trace", Solver,
                   BeliefPropagation<double>, Icm<double>, AlphaExpansion<double>,
                   AutoSolver<double>) {
  Solver solver;
  for (int seed = 0; seed < 20; ++seed) {
    const RandomModel<double> random({.nodes = 20 - seed, .forbidden_share = 0.1}, seed);
    CHECK(solver.solve(random.model).labels == Solver{}.solve(random.model).labels);
  }
  const Topology grid = grid_topology(3, 3);
  for (const int labels : {1, 2, 21}) {
    PairwiseModel<double> model(grid, labels);
    model.tables().add_potts();
    CHECK(solver.solve(model).labels == std::vector<int>(9, 0));
  }
  CHECK(solver.solve(PairwiseModel<double>{}).energy == 0);
}

TEST_CASE_FIXTURE(Triangle, "an edge of weight 0 closes no cycle") {
  model.tables().add(Eigen::Matrix2d::Identity());
  model.term(2).weight = 0;
  const MapResult result = BeliefPropagation<double>{}.solve(model);
  CHECK(result.labels == std::vector{0, 1, 0});
  CHECK(result.gap() == 0);
}

TEST_CASE("TRW-S resumes from kept messages, and no sweep lowers its bound") {
  const RandomModel<double> random({40, 3, 6}, 1);
  Trws<double> solver({.max_sweeps = 10, .tolerance = 0});
  std::vector<double> messages;
  double bound = no_bound;
  for (int sweep = 0; sweep < 10; ++sweep) {
    const double next = solver.solve(random.model, messages, 1).lower_bound;
    CHECK(next >= bound - 1e-10);
    bound = next;
  }
  CHECK(solver.solve(random.model).lower_bound == doctest::Approx(bound).epsilon(1e-12));
}

TEST_CASE("messages from another model keep the bound valid") {
  Trws<double> solver;
  for (int seed = 0; seed < 50; ++seed) {
    RandomModel<double> random({.fewest_labels = 3, .forbidden_share = 0.3}, seed);
    std::vector<double> messages;
    solver.solve(random.model, messages, 5);
    for (int node = 0; node < random.model.node_count(); ++node) {
      random.model.unary(node).setLinSpaced(1, -1);
    }
    CHECK(solver.solve(random.model, messages, 1).lower_bound <= least_energy(random.model) + 1e-9);
  }
}

TEST_CASE("belief propagation stops once it has converged") {
  const RandomModel<float> random({50, 5, 5, false, Terms::metric, 0, 3}, 1);
  CHECK(BeliefPropagation<float>({.max_sweeps = 1000}).solve(random.model).iterations < 20);
}

TEST_CASE("a solver chosen by name is that solver") {
  const RandomModel<double> random({30, 2, 2}, 3);
  const PairwiseModel<double>& model = random.model;
  const auto by_name = [&](const char* name) {
    AnySolver<double> solver(name);
    CHECK(solver.name() == name);
    return solver.solve(model);
  };
  CHECK(by_name("bp").energy == BeliefPropagation<double>{}.solve(model).energy);
  CHECK(by_name("trws").lower_bound == Trws<double>{}.solve(model).lower_bound);
  CHECK(by_name("icm").labels == Icm<double>{}.solve(model).labels);
  CHECK(by_name("expansion").labels == AlphaExpansion<double>{}.solve(model).labels);
  CHECK(by_name("qpbo").lower_bound == Qpbo<double>{}.solve(model).lower_bound);
  CHECK_THROWS_WITH(by_name("cut"), Contains("submodular"));
  CHECK_THROWS_AS(by_name("best"), OptionError);
}

TEST_CASE("a Boost graph gives its edges in order") {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(4);
  add_edge(2, 0, graph);
  add_edge(0, 1, graph);
  add_edge(0, 1, graph);
  const Topology topology = to_topology(graph);
  CHECK(topology.node_count() == 4);
  CHECK(std::ranges::equal(topology.edges(), std::vector<Edge>{{2, 0}, {0, 1}, {0, 1}}));
  add_edge(3, 3, graph);
  CHECK_THROWS_WITH((void)to_topology(graph), Contains("joins node 3 to itself"));
}

}  // namespace model_test
