// What the atoms of each supernode weigh in the loss, by their true label. It is summed once, so
// that a coarse level adds its loss without a pass over the atoms.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/graph/feature_graph.hpp>

namespace hades::detail {

class TruthWeights {
 public:
  struct Share {
    int label = 0;
    float weight = 0;
  };

  TruthWeights() = default;

  /// `weights` has one per atom, or none if each is 1. Void atoms are left out.
  template <CompiledOnUse = void>
  TruthWeights(const Hierarchy& hierarchy, std::span<const int> labels,
               std::span<const float> weights)
      : weights_(weights.begin(), weights.end()), levels_(hierarchy.level_count()) {
    require(weights.empty() || weights.size() == labels.size(), "there are ", weights.size(),
            " node weights for ", labels.size(), " nodes");
    Level& atoms = levels_.back();
    for (std::size_t atom = 0; atom < labels.size(); ++atom) {
      if (labels[atom] != void_label) {
        atoms.shares.push_back({labels[atom], weights.empty() ? 1 : weights[atom]});
        total_ += atoms.shares.back().weight;
      }
      atoms.starts.push_back(static_cast<int>(atoms.shares.size()));
    }
    for (int level = hierarchy.finest(); level > 0; --level) {
      sum_into_parents(hierarchy, level);
    }
  }

  /// Whether these are the weights that were summed.
  [[nodiscard]] bool sums(const std::vector<float>& weights) const {
    return weights.size() == weights_.size() &&
           (weights.empty() ||
            std::memcmp(weights.data(), weights_.data(), std::span(weights).size_bytes()) == 0);
  }

  [[nodiscard]] double total() const { return total_; }

  /// Each true label among the atoms of a supernode, once.
  [[nodiscard]] std::span<const Share> shares(int level, int node) const {
    const auto& [starts, shares] = levels_[level];
    return {shares.data() + starts[node], shares.data() + starts[node + 1]};
  }

 private:
  struct Level {
    std::vector<int> starts{0};
    std::vector<Share> shares;
  };

  template <CompiledOnUse = void>
  void sum_into_parents(const Hierarchy& hierarchy, int level) {
    std::vector<std::vector<Share>> sums(hierarchy.group_count(level - 1));
    for (int node = 0; node < hierarchy.group_count(level); ++node) {
      std::vector<Share>& sum = sums[hierarchy.parents(level)[node]];
      for (const Share share : shares(level, node)) {
        const auto known = std::ranges::find(sum, share.label, &Share::label);
        if (known == sum.end()) {
          sum.push_back(share);
        } else {
          known->weight += share.weight;
        }
      }
    }
    Level& parents = levels_[level - 1];
    for (const std::vector<Share>& sum : sums) {
      parents.shares.insert(parents.shares.end(), sum.begin(), sum.end());
      parents.starts.push_back(static_cast<int>(parents.shares.size()));
    }
  }

  std::vector<float> weights_;
  std::vector<Level> levels_;
  double total_ = 0;
};

}  // namespace hades::detail
