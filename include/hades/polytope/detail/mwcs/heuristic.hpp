// Heavy connected sets without proof: shortest-path trees, pruned, and regrown while that helps.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/repair/steiner_forest.hpp>
#include <hades/polytope/detail/mwcs/instance.hpp>

namespace hades::detail::mwcs {

/// Joins the terminals along paths that are short under `tolls`, and keeps what pays.
[[nodiscard]] inline std::vector<int> pruned_tree(const Instance& instance,
                                                  std::span<const int> terminals,
                                                  std::span<const double> tolls) {
  const SteinerForest forest =
      grow_forest(instance.topology, terminals,
                  [&](int /*from*/, Incidence step) { return tolls[step.neighbour]; });
  return best_subtree(
      forest, [&](int node) { return instance.weights[node]; }, [](int /*edge*/) { return 0.0; });
}

/// Offers a tree grown from the terminal of rank `start`, with `guide` in place of the tolls, and
/// then trees that favour the nodes of the one before.
inline void offer_trees(const Instance& instance, std::span<const double> guide, int start,
                        Incumbent& incumbent) {
  constexpr int regrowths = 2;
  constexpr double discount = 0.3;
  std::vector<int> terminals = instance.terminals();
  if (terminals.empty()) {
    return;
  }
  std::swap(terminals.front(), terminals[start % terminals.size()]);
  std::vector<int> tree = pruned_tree(instance, terminals, guide);
  incumbent.offer(instance, tree);

  std::vector<double> tolls(instance.node_count());
  for (int attempt = 0; attempt < regrowths; ++attempt) {
    for (int node = 0; node < instance.node_count(); ++node) {
      tolls[node] = instance.toll(node);
    }
    for (const int node : tree) {
      tolls[node] *= discount;
    }
    std::swap(terminals.front(), terminals[(start + attempt + 1) % terminals.size()]);
    tree = pruned_tree(instance, terminals, tolls);
    incumbent.offer(instance, tree);
  }
}

}  // namespace hades::detail::mwcs
