// Seeded random pairwise models, and their exact answers by enumeration.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/graph/pairwise_model.hpp>

namespace hades::test {

enum class Terms {
  any,         ///< Asymmetric tables, Potts and truncated-linear terms, mixed.
  metric,      ///< Potts and truncated-linear terms.
  submodular,  ///< Asymmetric 2 x 2 tables that favour agreement.
};

struct ModelRecipe {
  int nodes = 6;
  int fewest_labels = 1;
  int most_labels = 4;
  bool forest = false;  ///< Either way, edges may be parallel, reversed or absent.
  Terms terms = Terms::any;
  double forbidden_share = 0;
  double scale = 1;
  double forbidden_energy = forbidden<double>;  ///< What stands for a forbidden state.
};

template <class Scalar>
class RandomModel {
 public:
  RandomModel(const ModelRecipe& recipe, std::uint64_t seed) : recipe_(recipe), random_(seed) {
    topology_ = std::make_unique<Topology>(recipe.nodes, random_edges());
    std::vector<int> counts(recipe.nodes);
    for (int& count : counts) {
      count = recipe.fewest_labels + random_.below(recipe.most_labels - recipe.fewest_labels + 1);
    }
    model.reset(*topology_, counts);
    for (int node = 0; node < recipe.nodes; ++node) {
      for (Scalar& energy : model.unary(node)) {
        energy = random_energy();
      }
    }
    for (int edge = 0; edge < model.edge_count(); ++edge) {
      const auto [from, to] = topology_->edge(edge);
      model.term(edge) = {random_table(counts[from], counts[to]),
                          static_cast<Scalar>(random_.uniform(0.2, 1.5))};
    }
  }

  PairwiseModel<Scalar> model;

 private:
  std::vector<Edge> random_edges() {
    std::vector<int> names(recipe_.nodes);
    std::iota(names.begin(), names.end(), 0);
    random_.shuffle(names);
    std::vector<Edge> edges;
    for (int node = 1; node < recipe_.nodes; ++node) {
      const int parent = random_.below(node);
      for (int copies = random_.below(recipe_.forest ? 3 : 5); copies > 0; --copies) {
        Edge edge{names[node], names[recipe_.forest ? parent : random_.below(node)]};
        if (random_.below(2) == 0) {
          std::swap(edge.from, edge.to);
        }
        edges.push_back(edge);
      }
    }
    return edges;
  }

  Scalar random_energy() {
    return random_.uniform() < recipe_.forbidden_share
               ? static_cast<Scalar>(recipe_.forbidden_energy)
               : static_cast<Scalar>(recipe_.scale * random_.normal());
  }

  int random_table(int rows, int columns) {
    PairTables<Scalar>& tables = model.tables();
    if (recipe_.terms == Terms::submodular) {
      const std::vector<double> base{random_.normal(), random_.normal()};
      return tables.add(rows, columns, [&](int row, int column) {
        return base[row] - 2 * base[column] + (row == column ? 0 : std::abs(random_energy()));
      });
    }
    switch (random_.below(recipe_.terms == Terms::metric ? 2 : 5)) {
      case 0:
        return tables.add_potts();
      case 1:
        return tables.add_truncated_linear(static_cast<Scalar>(random_.uniform(0, rows + 1)));
      default:
        return tables.add(rows, columns, [&](int, int) { return random_energy(); });
    }
  }

  ModelRecipe recipe_;
  Random random_;
  std::unique_ptr<Topology> topology_;
};

/// Calls `visit(labels, energy)` for every labelling.
template <class Scalar>
void for_each_labelling(const PairwiseModel<Scalar>& model, auto&& visit) {
  std::vector<int> labels(model.node_count(), 0);
  for (int carried = -1; carried < model.node_count();) {
    visit(labels, model.energy(labels));
    for (carried = 0; carried < model.node_count(); ++carried) {
      if (++labels[carried] < model.label_count(carried)) {
        break;
      }
      labels[carried] = 0;
    }
  }
}

template <class Scalar>
double least_energy(const PairwiseModel<Scalar>& model) {
  double least = forbidden<double>;
  for_each_labelling(model, [&](const auto&, double energy) { least = std::min(least, energy); });
  return least;
}

}  // namespace hades::test
