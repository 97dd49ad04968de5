// A maximum-weight connected subgraph problem at some stage of its reduction, and the best node
// set found so far.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include <hades/graph/pieces.hpp>
#include <hades/graph/topology.hpp>

namespace hades::detail::mwcs {

struct Instance {
  Topology topology{};
  std::vector<double> weights{};
  std::vector<std::vector<int>> members{};  ///< The nodes of the user's graph that each stands for.
  int root = no_node;                       ///< If set, only sets that hold this node count.

  [[nodiscard]] int node_count() const { return topology.node_count(); }

  /// Some best set is a tree whose leaves are all terminals.
  [[nodiscard]] bool is_terminal(int node) const { return weights[node] > 0 || node == root; }

  /// What it costs to pass through the node.
  [[nodiscard]] double toll(int node) const { return is_terminal(node) ? 0 : -weights[node]; }

  /// The root, then the other terminals from the heaviest down.
  [[nodiscard]] std::vector<int> terminals() const {
    std::vector<int> nodes;
    for (int node = 0; node < node_count(); ++node) {
      if (is_terminal(node)) {
        nodes.push_back(node);
      }
    }
    std::ranges::sort(nodes, {},
                      [&](int node) { return std::tuple(node != root, -weights[node], node); });
    return nodes;
  }
};

/// The heaviest connected set so far, in the nodes of the user's graph. It starts empty.
struct Incumbent {
  double weight = 0;
  std::vector<int> nodes{};

  /// Takes the connected set `chosen` of `instance` if it is heavier.
  void offer(const Instance& instance, std::span<const int> chosen) {
    double total = 0;
    for (const int node : chosen) {
      total += instance.weights[node];
    }
    if (total > weight) {
      weight = total;
      nodes.clear();
      for (const int node : chosen) {
        nodes.insert(nodes.end(), instance.members[node].begin(), instance.members[node].end());
      }
    }
  }
};

}  // namespace hades::detail::mwcs
