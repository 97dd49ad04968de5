// The exact reduction of a factor model to a pairwise one, so that every method applies to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/factor_model.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/graph/topology.hpp>

namespace hades {

/// A pairwise model with the same labellings and energies as a factor model given evidence. Each
/// variable is a node, which has a single label and no edges if it is observed. Each factor over
/// three or more free variables is a further node, whose labels are the factor's allowed entries
/// and whose edges forbid disagreeing with the variables.
class PairwiseReduction {
 public:
  /// The most entries in all tables that tie the further nodes to the variables.
  static constexpr double max_tie_entries = 1 << 27;

  explicit PairwiseReduction(const FactorModel& source, std::span<const Observation> evidence = {})
      : first_labels_(source.variable_count(), 0), counts_(source.label_counts) {
    source.validate();
    observe(source, evidence);
    const Tables tables = condition(source);
    lay_out(tables);
    int edge = 0;
    auto factor_node = factor_nodes_.begin();
    for (const auto& [scope, energies] : tables) {
      if (scope.size() == 1) {
        model_.unary(node(scope[0])) += view(energies);
      } else if (scope.size() == 2) {
        using Table = Eigen::Map<const Matrix<double>::Dense>;
        const Table table(energies.data(), counts_[scope[0]], counts_[scope[1]]);
        model_.term(edge++).table = model_.tables().add(table);
      } else {
        fill_factor_node(*factor_node++, edge, scope, energies);
        edge += static_cast<int>(scope.size());
      }
    }
  }

  [[nodiscard]] const PairwiseModel<double>& model() const { return model_; }

  /// Without factors of higher order, this is the variable's own number.
  [[nodiscard]] int node(int variable) const { return nodes_[variable]; }

  /// The variable's label that is label 0 of its node: the observed one, or else 0.
  [[nodiscard]] int first_label(int variable) const { return first_labels_[variable]; }

  /// The labels of the variables in a labelling of the pairwise model.
  [[nodiscard]] std::vector<int> variable_labels(std::span<const int> node_labels) const {
    std::vector<int> labels = first_labels_;
    for (std::size_t variable = 0; variable < labels.size(); ++variable) {
      labels[variable] += node_labels[nodes_[variable]];
    }
    return labels;
  }

 private:
  /// The summed factors over each sorted set of free variables. A constant joins variable 0.
  using Tables = std::map<std::vector<int>, std::vector<double>>;

  void observe(const FactorModel& source, std::span<const Observation> evidence) {
    for (const auto [variable, label] : evidence) {
      require(variable >= 0 && variable < source.variable_count(), "the evidence names variable ",
              variable, ", but the model has ", source.variable_count(), " variables");
      require(label >= 0 && label < source.label_counts[variable], "the evidence gives variable ",
              variable, " label ", label, ", but it has ", source.label_counts[variable],
              " labels");
      require(counts_[variable] > 1 || first_labels_[variable] == label,
              "the evidence gives variable ", variable, " both label ", first_labels_[variable],
              " and label ", label);
      first_labels_[variable] = label;
      counts_[variable] = 1;
    }
  }

  [[nodiscard]] Tables condition(const FactorModel& source) const {
    Tables tables;
    std::vector<int> labels = first_labels_;
    for (const Factor& factor : source.factors) {
      std::vector<int> scope = factor.scope;
      std::erase_if(scope, [&](int variable) { return counts_[variable] == 1; });
      std::ranges::sort(scope);
      scope.erase(std::unique(scope.begin(), scope.end()), scope.end());
      if (scope.empty() && !counts_.empty()) {
        scope.push_back(0);
      }
      std::size_t size = 1;
      for (const int variable : scope) {
        size *= counts_[variable];
      }
      std::vector<double>& sums = tables[scope];
      sums.resize(size);
      for (double& sum : sums) {
        sum += factor.energies[source.entry(factor.scope, labels)];
        advance(scope, labels);
      }
    }
    return tables;
  }

  /// Steps to the next joint label of `scope`; after the last comes the first again.
  void advance(std::span<const int> scope, std::span<int> labels) const {
    for (auto variable = scope.rbegin(); variable != scope.rend(); ++variable) {
      if (++labels[*variable] < first_labels_[*variable] + counts_[*variable]) {
        return;
      }
      labels[*variable] = first_labels_[*variable];
    }
  }

  /// A factor's node is followed at once by those of its variables that are still to come, so that
  /// labelling the nodes in order never meets two factors that disagree on a variable.
  std::vector<int> number_nodes(const Tables& tables) {
    std::vector<int> node_counts;
    nodes_.assign(counts_.size(), -1);
    const auto place = [&](int variable) {
      if (nodes_[variable] < 0) {
        nodes_[variable] = static_cast<int>(node_counts.size());
        node_counts.push_back(counts_[variable]);
      }
    };
    int unplaced = 0;
    const auto place_all_before = [&](int variable) {
      while (unplaced < variable) {
        place(unplaced++);
      }
    };
    for (const auto& [scope, energies] : tables) {
      if (scope.size() != 1 && scope.size() != 2) {
        place_all_before(scope.empty() ? 0 : scope[0]);
        factor_nodes_.push_back(static_cast<int>(node_counts.size()));
        node_counts.push_back(static_cast<int>(allowed_entries(energies).size()));
        std::ranges::for_each(scope, place);
      }
    }
    place_all_before(static_cast<int>(counts_.size()));
    return node_counts;
  }

  void lay_out(const Tables& tables) {
    const std::vector<int> node_counts = number_nodes(tables);
    std::vector<Edge> edges;
    double tie_entries = 0;
    auto factor_node = factor_nodes_.begin();
    for (const auto& [scope, energies] : tables) {
      if (scope.size() == 2) {
        edges.push_back({node(scope[0]), node(scope[1])});
      } else if (scope.size() != 1) {
        for (const int variable : scope) {
          edges.push_back({*factor_node, node(variable)});
          tie_entries += 1.0 * node_counts[*factor_node] * counts_[variable];
        }
        ++factor_node;
      }
    }
    require(tie_entries <= max_tie_entries, "the factors of order 3 and more need ", tie_entries,
            " table entries (allowed entries times their variables' labels), above the limit of ",
            "2^27");
    topology_ = std::make_shared<const Topology>(node_counts.size(), std::move(edges));
    model_.reset(*topology_, node_counts);
  }

  /// A factor that allows nothing keeps one entry, which is forbidden.
  static std::vector<std::size_t> allowed_entries(std::span<const double> energies) {
    std::vector<std::size_t> entries;
    for (std::size_t entry = 0; entry < energies.size(); ++entry) {
      if (energies[entry] < forbidden<double>) {
        entries.push_back(entry);
      }
    }
    return entries.empty() ? std::vector<std::size_t>{0} : entries;
  }

  void fill_factor_node(int node, int first_edge, std::span<const int> scope,
                        std::span<const double> energies) {
    const std::vector<std::size_t> entries = allowed_entries(energies);
    const int rows = model_.label_count(node);
    for (int label = 0; label < rows; ++label) {
      model_.unary(node)[label] = energies[entries[label]];
    }
    std::size_t stride = energies.size();
    int edge = first_edge;
    for (const int variable : scope) {
      const int count = counts_[variable];
      stride /= count;
      model_.term(edge++).table = model_.tables().add(rows, count, [&](int row, int label) {
        return std::cmp_equal(entries[row] / stride % count, label) ? 0 : forbidden<double>;
      });
    }
  }

  std::vector<int> first_labels_;
  std::vector<int> counts_;  ///< The labels left to each variable.
  std::vector<int> nodes_;
  std::vector<int> factor_nodes_;
  std::shared_ptr<const Topology> topology_;  ///< On the heap, because the model points to it.
  PairwiseModel<double> model_;
};

}  // namespace hades
