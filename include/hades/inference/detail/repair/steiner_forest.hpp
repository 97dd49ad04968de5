// The two halves of a prize-collecting Steiner heuristic: join the terminals by shortest paths,
// then keep the part of the tree that pays for itself.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <vector>

#include <hades/graph/detail/shortest_paths.hpp>

namespace hades::detail {

struct SteinerForest {
  struct Link {
    int node = 0;
    Incidence parent;  ///< Its neighbour is `no_node` at the root of a tree.
  };

  int node_count = 0;         ///< Of the whole graph.
  std::vector<Link> links{};  ///< Parents come before their children.
};

/// Grows a tree from the first terminal, each time by the shortest path to the nearest terminal
/// outside it (Takahashi and Matsuyama). A terminal out of reach starts a new tree.
[[nodiscard]] SteinerForest grow_forest(const Topology& topology, std::span<const int> terminals,
                                        const StepLength auto& length) {
  enum class State : char { other, waiting, joined };
  std::vector<State> states(topology.node_count(), State::other);
  int waiting = 0;
  for (const int terminal : terminals) {
    waiting += states[terminal] == State::other ? 1 : 0;
    states[terminal] = State::waiting;
  }

  SteinerForest forest{topology.node_count()};
  ShortestPaths paths(topology);
  std::vector<int> path;
  const auto join = [&](int terminal) {
    for (int node = terminal; node != no_node && states[node] != State::joined;
         node = paths.previous(node).neighbour) {
      path.push_back(node);
    }
    for (; !path.empty(); path.pop_back()) {
      const int node = path.back();
      forest.links.push_back({node, paths.previous(node)});
      waiting -= states[node] == State::waiting ? 1 : 0;
      states[node] = State::joined;
      paths.add_source(node);
    }
  };

  for (const int root : terminals) {
    if (states[root] == State::joined) {
      continue;
    }
    paths.add_source(root);
    for (int node = root; node != no_node && waiting > 0; node = paths.settle(length)) {
      if (states[node] == State::waiting) {
        join(node);
      }
    }
  }
  return forest;
}

/// The nodes of the subtree with the largest sum of `node_gain(node)` and `edge_gain(edge)`.
/// If `root` is given, it is the root of a tree and the subtree holds it.
[[nodiscard]] std::vector<int> best_subtree(const SteinerForest& forest,
                                            std::invocable<int> auto node_gain,
                                            std::invocable<int> auto edge_gain,
                                            int root = no_node) {
  std::vector<double> gains(forest.node_count);  // Of the best subtree whose top is the node.
  int top = no_node;
  for (auto link = forest.links.rbegin(); link != forest.links.rend(); ++link) {
    const double gain = gains[link->node] += node_gain(link->node);
    if (link->parent.neighbour != no_node) {
      gains[link->parent.neighbour] += std::max(0.0, gain + edge_gain(link->parent.edge));
    }
    if (top == no_node || gain >= gains[top]) {
      top = link->node;
    }
  }
  top = root == no_node ? top : root;

  std::vector<int> nodes;
  std::vector<bool> kept(forest.node_count);
  for (const auto& [node, parent] : forest.links) {
    const bool hangs_on_kept = parent.neighbour != no_node && kept[parent.neighbour];
    if (node == top || (hangs_on_kept && gains[node] + edge_gain(parent.edge) >= 0)) {
      kept[node] = true;
      nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace hades::detail
