// The exact reduction of a factor model to a pairwise one, so that every method applies to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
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
  /// The most entries in all tables that tie the further nodes to the variables. Factors with the
  /// same label counts and the same allowed entries share theirs.
  static constexpr double max_tie_entries = 1 << 27;

  template <detail::CompiledOnUse = void>
  explicit PairwiseReduction(const FactorModel& source, std::span<const Observation> evidence = {})
      : first_labels_(source.variable_count(), 0), counts_(source.label_counts) {
    source.validate();
    observe(source, evidence);
    const std::vector<Factor> factors = condition(source);
    const std::vector<int> factor_nodes = lay_out(factors);
    TieTables ties;
    int edge = 0;
    auto factor_node = factor_nodes.begin();
    for (const Factor& factor : factors) {
      const auto& [scope, energies] = factor;
      if (needs_node(factor)) {
        fill_factor_node(*factor_node++, edge, factor, ties);
        edge += static_cast<int>(scope.size());
      } else if (scope.size() == 1) {
        std::ranges::copy(energies, model_.unary(node(scope[0])).data());
      } else {
        const std::size_t columns = counts_[scope[1]];
        model_.term(edge++).table = model_.tables().add(
            counts_[scope[0]], counts_[scope[1]],
            [&](int row, int column) { return factor.energies[row * columns + column]; });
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
  /// The ties made so far: by a factor's label counts and allowed entries, its first table.
  struct TieTables {
    std::map<std::pair<std::vector<int>, std::vector<std::size_t>>, int> firsts;
    double entries = 0;
  };

  [[nodiscard]] static bool needs_node(const Factor& factor) {
    return factor.scope.size() != 1 && factor.scope.size() != 2;
  }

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

  /// The variables of a factor that have a choice, sorted. A constant joins variable 0.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<int> free_scope(std::vector<int> scope) const {
    std::erase_if(scope, [&](int variable) { return counts_[variable] == 1; });
    std::ranges::sort(scope);
    scope.erase(std::unique(scope.begin(), scope.end()), scope.end());
    if (scope.empty() && !counts_.empty()) {
      scope.push_back(0);
    }
    return scope;
  }

  /// One summed factor for each free scope, in the order of the scopes.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<Factor> condition(const FactorModel& source) const {
    std::vector<std::pair<std::vector<int>, const Factor*>> by_scope;
    by_scope.reserve(source.factors.size());
    for (const Factor& factor : source.factors) {
      by_scope.emplace_back(free_scope(factor.scope), &factor);
    }
    std::sort(by_scope.begin(), by_scope.end());

    std::vector<Factor> sums;
    std::vector<int> labels = first_labels_;
    for (auto& [scope, factor] : by_scope) {
      if (sums.empty() || sums.back().scope != scope) {
        std::size_t size = 1;
        for (const int variable : scope) {
          size *= counts_[variable];
        }
        sums.push_back({std::move(scope), std::vector<double>(size)});
      }
      for (double& sum : sums.back().energies) {
        sum += factor->energies[source.entry(factor->scope, labels)];
        advance(sums.back().scope, labels);
      }
    }
    return sums;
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

  /// Numbers the nodes and builds the graph. Returns the node of each factor that needs one.
  ///
  /// A factor's node is followed at once by those of its variables that are still to come, so that
  /// labelling the nodes in order never meets two factors that disagree on a variable.
  template <detail::CompiledOnUse = void>
  std::vector<int> lay_out(std::span<const Factor> factors) {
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
    std::vector<int> factor_nodes;
    for (const Factor& factor : factors) {
      if (needs_node(factor)) {
        place_all_before(factor.scope.empty() ? 0 : factor.scope[0]);
        factor_nodes.push_back(static_cast<int>(node_counts.size()));
        node_counts.push_back(static_cast<int>(allowed_entries(factor.energies).size()));
        std::ranges::for_each(factor.scope, place);
      }
    }
    place_all_before(static_cast<int>(counts_.size()));
    topology_ = std::make_shared<const Topology>(node_counts.size(), edges(factors, factor_nodes));
    model_.reset(*topology_, node_counts);
    return factor_nodes;
  }

  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<Edge> edges(std::span<const Factor> factors,
                                        std::span<const int> factor_nodes) const {
    std::vector<Edge> list;
    auto factor_node = factor_nodes.begin();
    for (const Factor& factor : factors) {
      if (needs_node(factor)) {
        for (const int variable : factor.scope) {
          list.push_back({*factor_node, node(variable)});
        }
        ++factor_node;
      } else if (factor.scope.size() == 2) {
        list.push_back({node(factor.scope[0]), node(factor.scope[1])});
      }
    }
    return list;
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

  template <detail::CompiledOnUse = void>
  void fill_factor_node(int node, int first_edge, const Factor& factor, TieTables& ties) {
    std::vector<std::size_t> entries = allowed_entries(factor.energies);
    for (int label = 0; label < std::ssize(entries); ++label) {
      model_.unary(node)[label] = factor.energies[entries[label]];
    }
    std::vector<int> counts;
    for (const int variable : factor.scope) {
      counts.push_back(counts_[variable]);
    }
    const auto [tie, is_new] =
        ties.firsts.try_emplace({std::move(counts), std::move(entries)}, model_.tables().size());
    if (is_new) {
      add_ties(tie->first.first, tie->first.second, ties.entries);
    }
    for (int position = 0; position < std::ssize(factor.scope); ++position) {
      model_.term(first_edge + position).table = tie->second + position;
    }
  }

  /// Adds a table for each variable of a factor, and their size to `total_entries`.
  template <detail::CompiledOnUse = void>
  void add_ties(std::span<const int> counts, std::span<const std::size_t> entries,
                double& total_entries) {
    std::size_t stride = 1;
    for (const int count : counts) {
      stride *= count;
      total_entries += static_cast<double>(entries.size()) * count;
    }
    require(total_entries <= max_tie_entries, "the factors of order 3 and more need at least ",
            total_entries, " table entries (allowed entries times their variables' labels), ",
            "above the limit of 2^27");
    for (const int count : counts) {
      stride /= count;
      model_.tables().add(static_cast<int>(entries.size()), count, [&](int row, int label) {
        return std::cmp_equal(entries[row] / stride % count, label) ? 0 : forbidden<double>;
      });
    }
  }

  std::vector<int> first_labels_;
  std::vector<int> counts_;  ///< The labels left to each variable.
  std::vector<int> nodes_;
  std::shared_ptr<const Topology> topology_;  ///< On the heap, because the model points to it.
  PairwiseModel<double> model_;
};

}  // namespace hades
