// The best mixture of two labellings, in which each node keeps its first label or takes its second.
// That is a binary problem: a minimum cut solves it if it is submodular, and otherwise roof duality
// (QPBO) solves part of it. Graph cut, QPBO and expansion moves are all this one step.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/cut/min_cut.hpp>
#include <hades/inference/detail/merged_edges.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class Fusion {
 public:
  /// Sets up the choice. No term counts for more than `ceiling`, so a finite ceiling lets a fusion
  /// lower the number of forbidden states where it cannot avoid them all.
  void prepare(const MergedEdges<Scalar>& links, std::span<const int> first,
               std::span<const int> second, double ceiling = forbidden<double>) {
    const PairwiseModel<Scalar>& model = links.model();
    nodes_ = model.node_count();
    repulsive_edge_.reset();
    magnitude_ = 0;
    problem_.costs.resize(nodes_);
    problem_.edges.clear();
    problem_.edges.reserve(links.all().size());
    for (int node = 0; node < nodes_; ++node) {
      const Scalar* unary = model.padded_unary(node);
      problem_.costs[node] = {std::min<double>(unary[first[node]], ceiling),
                              std::min<double>(unary[second[node]], ceiling)};
    }
    for (const auto& link : links.all()) {
      const TableView<Scalar> table = links.view(link.table);
      const auto row = [&](int label) {
        const double weight = link.weight;
        return std::array{std::min(weight * table(label, first[link.high]), ceiling),
                          std::min(weight * table(label, second[link.high]), ceiling)};
      };
      add_pair(link.low, link.high, {row(first[link.low]), row(second[link.low])});
    }
  }

  /// The first pair of nodes whose term is not submodular, if any.
  [[nodiscard]] std::optional<Edge> repulsive_edge() const { return repulsive_edge_; }

  /// The size of what the tables added to the nodes' costs, for `after_cancellation`.
  [[nodiscard]] double magnitude() const { return magnitude_; }

  /// Returns a lower bound on the energy of any mixture, which is attained if all is submodular.
  double solve() {
    if (!repulsive_edge_) {
      return cut_.solve(problem_);
    }
    add_mirror_image();
    return cut_.solve(problem_) / 2;
  }

  /// 0 for the first label, 1 for the second, or `unlabelled`. Imposing all the choices made on any
  /// mixture never raises its energy, so they are part of a best one.
  [[nodiscard]] int choice(int node) const {
    const bool contradicted = repulsive_edge_ && cut_.side(node) == cut_.side(mirror(node));
    return contradicted ? unlabelled : cut_.side(node);
  }

 private:
  using Table = std::array<std::array<double, 2>, 2>;

  /// The node that stands for the opposite choice.
  [[nodiscard]] int mirror(int node) const { return node < nodes_ ? node + nodes_ : node - nodes_; }

  /// Writes the table as costs of its two nodes plus an edge that charges for disagreement. A
  /// repulsive table is an attractive one between `from` and the mirror image of `to`.
  void add_pair(int from, int to, Table table) {
    if (table[0][0] + table[1][1] == forbidden<double>) [[unlikely]] {
      move_forbidden_choices(from, to, table);
    }
    const bool repulsive = is_repulsive(table);
    if (repulsive) {
      std::swap(table[0][0], table[0][1]);
      std::swap(table[1][0], table[1][1]);
      repulsive_edge_ = repulsive_edge_.value_or(Edge{from, to});
    } else {
      remove_rounding(table);
    }
    // The two nodes share table(1, 1) - table(0, 0) as evenly as leaves the edge non-negative.
    const double base = table[0][0];
    const double rise = table[1][1] - base;
    const double from_rise =
        std::min(std::max(rise / 2, table[1][1] - table[0][1]), table[1][0] - base);
    const double to_rise = rise - from_rise;
    magnitude_ += std::abs(base) + std::abs(from_rise) + std::abs(to_rise);
    problem_.costs[from][0] += base;
    problem_.costs[from][1] += base + from_rise;
    problem_.costs[to][repulsive ? 0 : 1] += to_rise;
    const double forward = std::max(table[0][1] - base - to_rise, 0.0);
    const double backward = std::max(table[1][0] - base - from_rise, 0.0);
    if (forward + backward > 0) {
      problem_.edges.push_back({from, repulsive ? mirror(to) : to, forward, backward});
    }
  }

  /// Whether agreement costs more than disagreement, by more than the entries' own rounding.
  static bool is_repulsive(const Table& table) {
    const double agree = table[0][0] + table[1][1];
    const double disagree = table[0][1] + table[1][0];
    if (agree <= disagree) {
      return false;
    }
    const double size = std::abs(table[0][0]) + std::abs(table[1][1]) + std::abs(table[0][1]) +
                        std::abs(table[1][0]);
    return agree - disagree >= 2 * std::numeric_limits<Scalar>::epsilon() * size;
  }

  /// Makes a table that is submodular but for rounding exactly so, by lowering its larger agreeing
  /// entry. Raising another might spoil a small one.
  static void remove_rounding(Table& table) {
    if (const double excess = table[0][0] + table[1][1] - table[0][1] - table[1][0]; excess > 0) {
      (std::abs(table[0][0]) > std::abs(table[1][1]) ? table[0][0] : table[1][1]) -= excess;
    }
  }

  /// A wholly forbidden row or column is a cost of one node; the table then repeats the other one.
  void move_forbidden_choices(int from, int to, Table& table) {
    for (const int choice : {0, 1}) {
      if (std::min(table[choice][0], table[choice][1]) == forbidden<double>) {
        problem_.costs[from][choice] = forbidden<double>;
        table[choice] = table[1 - choice];
      }
      if (std::min(table[0][choice], table[1][choice]) == forbidden<double>) {
        problem_.costs[to][choice] = forbidden<double>;
        table[0][choice] = table[0][1 - choice];
        table[1][choice] = table[1][1 - choice];
      }
    }
    if (std::min(table[0][0], table[0][1]) == forbidden<double>) {
      table = {};
    }
  }

  void add_mirror_image() {
    for (int node = 0; node < nodes_; ++node) {
      problem_.costs.push_back({problem_.costs[node][1], problem_.costs[node][0]});
    }
    for (std::size_t index = 0, count = problem_.edges.size(); index < count; ++index) {
      const auto [from, to, forward, backward] = problem_.edges[index];
      problem_.edges.push_back({mirror(to), mirror(from), forward, backward});
    }
  }

  int nodes_ = 0;
  double magnitude_ = 0;
  std::optional<Edge> repulsive_edge_;
  CutProblem problem_;
  MinCut cut_;
};

}  // namespace hades::detail
