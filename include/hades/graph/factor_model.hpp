// An energy with factors of any order, and evidence on its variables.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pair_tables.hpp>

namespace hades {

struct Factor {
  std::vector<int> scope{};        ///< Its variables, in any order.
  std::vector<double> energies{};  ///< One per joint label; the last variable runs fastest.
};

/// A variable whose label is known.
struct Observation {
  int variable = 0;
  int label = 0;

  bool operator==(const Observation&) const = default;
};

/// E(y) is the sum of its factors' entries.
struct FactorModel {
  std::vector<int> label_counts{};
  std::vector<Factor> factors{};

  [[nodiscard]] int variable_count() const { return static_cast<int>(label_counts.size()); }

  /// For labels within range, on a model that passes `validate`.
  [[nodiscard]] double energy(std::span<const int> labels) const {
    double sum = 0;
    for (const Factor& factor : factors) {
      sum += factor.energies[entry(factor.scope, labels)];
    }
    return sum;
  }

  /// Where a table over `scope` holds the energy of `labels`, which has one label per variable.
  [[nodiscard]] std::size_t entry(std::span<const int> scope, std::span<const int> labels) const {
    std::size_t index = 0;
    for (const int variable : scope) {
      index = index * label_counts[variable] + labels[variable];
    }
    return index;
  }

  /// The size of a table over `scope`, as a double because it may be absurd.
  [[nodiscard]] double table_size(std::span<const int> scope) const {
    double size = 1;
    for (const int variable : scope) {
      size *= label_counts[variable];
    }
    return size;
  }

  void validate() const {
    for (int variable = 0; variable < variable_count(); ++variable) {
      require(label_counts[variable] >= 1, "variable ", variable, " has ", label_counts[variable],
              " labels, expected at least 1");
    }
    for (std::size_t index = 0; index < factors.size(); ++index) {
      const auto& [scope, energies] = factors[index];
      for (const int variable : scope) {
        require(variable >= 0 && variable < variable_count(), "factor ", index, " names variable ",
                variable, ", but the model has ", variable_count(), " variables");
      }
      require(static_cast<double>(energies.size()) == table_size(scope), "factor ", index, " has ",
              energies.size(), " entries, expected ", table_size(scope));
      for (const double energy : energies) {
        require(energy >= detail::lowest_energy<double>, "factor ", index, " has an energy of ",
                energy, ", expected at least ", detail::lowest_energy<double>);
      }
    }
  }
};

}  // namespace hades
