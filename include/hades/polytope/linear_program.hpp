// What the polytope code asks of an LP solver: minimise <costs, x> over x in a box within [0, 1],
// subject to rows that come and go between warm-started solves.
#pragma once

#include <concepts>
#include <span>
#include <vector>

namespace hades {

struct LpTerm {
  int column = 0;
  double coefficient = 1;
};

/// A column or its complement, 1 - x.
struct Literal {
  int column = 0;
  bool negated = false;

  [[nodiscard]] Literal operator!() const { return {column, !negated}; }
  [[nodiscard]] double value(std::span<const double> x) const {
    return negated ? 1 - x[column] : x[column];
  }
};

/// The sum of the terms is at most `limit`, or equal to it. A column occurs once at most.
struct LpRow {
  std::vector<LpTerm> terms{};
  double limit = 0;
  bool equality = false;

  void add(Literal literal, double coefficient = 1) {
    terms.push_back({literal.column, literal.negated ? -coefficient : coefficient});
    limit -= literal.negated ? coefficient : 0;
  }

  /// Negative if `x` exceeds the limit.
  [[nodiscard]] double slack(std::span<const double> x) const {
    double rest = limit;
    for (const auto [column, coefficient] : terms) {
      rest -= coefficient * x[column];
    }
    return rest;
  }
};

/// Minimise constant + <costs, x> over x in [0, 1], subject to the rows.
struct LpProblem {
  double constant = 0;
  std::vector<double> costs{};
  std::vector<LpRow> rows{};

  Literal add_column(double cost = 0) {
    costs.push_back(cost);
    return {static_cast<int>(costs.size()) - 1};
  }

  void add_cost(Literal literal, double cost) {
    costs[literal.column] += literal.negated ? -cost : cost;
    constant += literal.negated ? cost : 0;
  }
};

enum class LpStatus { optimal, infeasible, out_of_time, failed };

/// Made from the costs, with every column in [0, 1] and no rows. `solve` starts from the last
/// basis. `duals` holds a multiplier per row, with reduced costs = costs - rows^T * duals.
/// `remove_rows` takes ascending indices and keeps the order of the others.
template <class P>
concept LinearProgram =
    std::constructible_from<P, std::span<const double>> &&
    requires(P& program, std::span<const LpRow> rows, std::span<const int> indices, int column,
             double lower, double upper, double seconds) {
      program.add_rows(rows);
      program.remove_rows(indices);
      program.set_bounds(column, lower, upper);
      { program.solve(seconds) } -> std::same_as<LpStatus>;
      { program.solution() } -> std::convertible_to<std::span<const double>>;
      { program.duals() } -> std::convertible_to<std::span<const double>>;
    };

}  // namespace hades
