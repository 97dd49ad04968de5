// The MAP-MRF LP relaxation of a pairwise model: a marginal for each label of each node, and edge
// marginals that agree with them. Binary and Potts edges have smaller forms with the same optimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/polytope/linear_program.hpp>

namespace hades::detail {

/// An edge between binary nodes that costs only when two literals are both true.
struct Conjunction {
  Edge edge;
  Literal first;
  Literal second;
  Literal both;  ///< At least first + second - 1.
};

class LocalPolytope {
 public:
  /// The most columns that the LP may have.
  static constexpr double max_columns = 2e7;

  /// `model` must have passed `validate`.
  template <class Scalar>
  explicit LocalPolytope(const PairwiseModel<Scalar>& model) {
    const auto [forms, columns] = plan(model);
    require(columns <= max_columns, "the model is too large for an LP: it needs more than ",
            static_cast<long>(max_columns), " variables");
    for (int node = 0; node < model.node_count(); ++node) {
      add_node(model.unary(node));
    }
    node_column_count_ = static_cast<int>(program_.costs.size());
    for (int edge = 0; edge < model.edge_count(); ++edge) {
      if (forms[edge] == Form::binary) {
        add_binary_edge(model, edge);
      } else if (forms[edge] == Form::potts) {
        add_potts_edge(model, edge);
      } else if (forms[edge] == Form::table) {
        add_table_edge(model, edge);
      }
    }
  }

  /// About how many columns the LP of `model` has. Counting stops beyond `max_columns`.
  template <class Scalar>
  [[nodiscard]] static double column_count(const PairwiseModel<Scalar>& model) {
    return plan(model).columns;
  }

  /// Whether `node` has `label`.
  [[nodiscard]] Literal indicator(int node, int label) const {
    const auto [first_column, binary] = nodes_[node];
    return binary ? Literal{first_column, label == 0} : Literal{first_column + label};
  }

  [[nodiscard]] LpProblem& program() { return program_; }

  /// The nodes' columns come first. Where they are integral, so are the others at an optimum.
  [[nodiscard]] int node_column_count() const { return node_column_count_; }

  [[nodiscard]] std::span<const Conjunction> conjunctions() const { return conjunctions_; }

 private:
  enum class Form : char { none, binary, potts, table };

  struct Plan {
    std::vector<Form> forms;  ///< Of the edges.
    double columns = 0;
  };

  struct NodeColumns {
    int first = 0;
    bool binary = false;  ///< Two labels share one column.
  };

  /// Whether a square table has one finite value on its diagonal and one no smaller elsewhere.
  template <class Scalar>
  [[nodiscard]] static bool is_potts(TableView<Scalar> table, int labels) {
    for (int row = 0; table.is_dense() && row < labels; ++row) {
      for (int column = 0; column < labels; ++column) {
        if (table(row, column) != table(0, row == column ? 0 : 1)) {
          return false;
        }
      }
    }
    return table(0, 0) <= table(0, 1) && table(0, 1) == table(0, labels - 1);
  }

  template <class Scalar>
  [[nodiscard]] static Plan plan(const PairwiseModel<Scalar>& model) {
    std::vector<Form> forms(model.edge_count(), Form::none);
    double columns = 0;
    for (int node = 0; node < model.node_count(); ++node) {
      columns += model.label_count(node);
    }
    for (int edge = 0; edge < model.edge_count() && columns <= max_columns; ++edge) {
      const auto [table, weight] = model.term(edge);
      const int from_labels = model.label_count(model.topology().edge(edge).from);
      const int to_labels = model.label_count(model.topology().edge(edge).to);
      const bool plain = from_labels == to_labels && !model.tables().forbids(table);
      if (weight == 0) {
        continue;
      }
      if (plain && to_labels == 2) {
        forms[edge] = Form::binary;
        columns += 1;
      } else if (plain && to_labels > 2 && is_potts(model.tables().view(table), to_labels)) {
        forms[edge] = Form::potts;
        columns += to_labels;
      } else {
        forms[edge] = Form::table;
        columns += 1.0 * from_labels * to_labels;
      }
    }
    return {std::move(forms), columns};
  }

  template <class Scalar>
  void add_node(ConstVectorView<Scalar> unary) {
    const int node = static_cast<int>(nodes_.size());
    const int labels = static_cast<int>(unary.size());
    nodes_.push_back({static_cast<int>(program_.costs.size()), labels == 2});
    if (labels == 2) {
      program_.add_column();
    } else {
      LpRow one_label{.limit = 1, .equality = true};
      for (int label = 0; label < labels; ++label) {
        one_label.add(program_.add_column());
      }
      program_.rows.push_back(std::move(one_label));
    }
    for (int label = 0; label < labels; ++label) {
      if (unary[label] == forbidden<Scalar>) {
        program_.rows.emplace_back().add(indicator(node, label));
      } else {
        program_.add_cost(indicator(node, label), unary[label]);
      }
    }
  }

  /// E(x, y) = E00 + (E10 - E00) x + (E01 - E00) y + d x y. If d < 0 the last term is written
  /// d x + |d| x (1 - y), so that the product has a positive cost and needs only its lower limit.
  template <class Scalar>
  void add_binary_edge(const PairwiseModel<Scalar>& model, int edge) {
    const auto energy = [&](int from, int to) { return model.edge_energy(edge, from, to); };
    const Edge ends = model.topology().edge(edge);
    const Literal x = indicator(ends.from, 1);
    const Literal y = indicator(ends.to, 1);
    const double coupling = energy(0, 0) - energy(0, 1) - energy(1, 0) + energy(1, 1);
    program_.constant += energy(0, 0);
    program_.add_cost(x, energy(1, 0) - energy(0, 0) + std::min(coupling, 0.0));
    program_.add_cost(y, energy(0, 1) - energy(0, 0));
    if (coupling != 0) {
      const Literal second = coupling < 0 ? !y : y;
      conjunctions_.push_back({ends, x, second, add_product(x, second, std::abs(coupling))});
    }
  }

  /// The ends differ if some label is at the first and not at the second.
  template <class Scalar>
  void add_potts_edge(const PairwiseModel<Scalar>& model, int edge) {
    const auto [from, to] = model.topology().edge(edge);
    const double equal = model.edge_energy(edge, 0, 0);
    program_.constant += equal;
    for (int label = 0; label < model.label_count(from); ++label) {
      add_product(indicator(from, label), !indicator(to, label),
                  model.edge_energy(edge, 0, 1) - equal);
    }
  }

  template <class Scalar>
  void add_table_edge(const PairwiseModel<Scalar>& model, int edge) {
    const auto [from, to] = model.topology().edge(edge);
    const std::size_t from_rows = add_marginal_rows(from, model.label_count(from));
    const std::size_t to_rows = add_marginal_rows(to, model.label_count(to));
    for (int from_label = 0; from_label < model.label_count(from); ++from_label) {
      for (int to_label = 0; to_label < model.label_count(to); ++to_label) {
        const double energy = model.edge_energy(edge, from_label, to_label);
        if (energy + model.unary(from)[from_label] + model.unary(to)[to_label] <
            forbidden<double>) {
          const Literal pair = program_.add_column(energy);
          program_.rows[from_rows + from_label].add(pair);
          program_.rows[to_rows + to_label].add(pair);
        }
      }
    }
  }

  /// Starts one row for each label, in which edge marginals sum to the node's. Returns the first.
  std::size_t add_marginal_rows(int node, int labels) {
    for (int label = 0; label < labels; ++label) {
      program_.rows.push_back({.equality = true});
      program_.rows.back().add(indicator(node, label), -1);
    }
    return program_.rows.size() - labels;
  }

  Literal add_product(Literal first, Literal second, double cost) {
    const Literal product = program_.add_column(cost);
    LpRow row{.limit = 1};
    row.add(first);
    row.add(second);
    row.add(product, -1);
    program_.rows.push_back(std::move(row));
    return product;
  }

  LpProblem program_;
  std::vector<NodeColumns> nodes_;
  std::vector<Conjunction> conjunctions_;
  int node_column_count_ = 0;
};

}  // namespace hades::detail
