// Local rules that shrink an instance and keep one of its best sets, unless the incumbent is one.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/mwcs/instance.hpp>

namespace hades::detail::mwcs {

class Reducer {
 public:
  /// Starts from `instance` without the nodes in `removed`, none of which is its root.
  Reducer(Instance instance, std::span<const int> removed, Incumbent& incumbent)
      : instance_(std::move(instance)),
        incumbent_(incumbent),
        neighbours_(instance_.node_count()),
        alive_(instance_.node_count(), true),
        queued_(instance_.node_count(), false) {
    for (const int node : removed) {
      alive_[node] = false;
    }
    for (const auto [from, to] : instance_.topology.edges()) {
      if (alive_[from] && alive_[to]) {
        neighbours_[from].insert(to);
        neighbours_[to].insert(from);
      }
    }
  }

  /// Applies the rules until none fits or time runs out.
  [[nodiscard]] Instance reduce(const Deadline& deadline) && {
    for (int node = 0; node < instance_.node_count(); ++node) {
      merge_free_piece(node);
      enqueue(node);
    }
    for (; !queue_.empty() && !deadline.passed(); queue_.pop_front()) {
      const int node = queue_.front();
      queued_[node] = false;
      if (alive_[node] && is_free(node)) {
        reduce_free(node);
      } else if (alive_[node]) {
        reduce_costly(node);
      }
    }
    return compacted();
  }

 private:
  /// The rules that compare neighbourhoods leave hubs alone, which keeps their time linear.
  static constexpr int max_degree = 32;

  [[nodiscard]] double weight(int node) const { return instance_.weights[node]; }
  [[nodiscard]] int degree(int node) const { return static_cast<int>(neighbours_[node].size()); }
  [[nodiscard]] bool adjacent(int a, int b) const { return neighbours_[a].contains(b); }

  /// Whether any set next to the node may as well hold it.
  [[nodiscard]] bool is_free(int node) const { return weight(node) >= 0 || node == instance_.root; }

  void reduce_free(int node) {
    if (degree(node) > 1) {
      return;
    }
    // A set with this leaf is the leaf alone or holds its neighbour too.
    incumbent_.offer(instance_, std::array{node});
    if (degree(node) == 1) {
      merge_free_neighbours(merge(node, *neighbours_[node].begin()));
    } else if (node != instance_.root) {
      remove(node);
    }
  }

  void reduce_costly(int node) {
    if (degree(node) > max_degree) {
      return;
    }
    drop_bypassed_edges(node);
    if (degree(node) <= 1 || is_dominated(node)) {
      remove(node);
    } else if (degree(node) == 2) {
      // Two costly links of a chain are of use only together.
      const auto link = std::ranges::find_if(
          neighbours_[node], [&](int other) { return !is_free(other) && degree(other) == 2; });
      if (link != neighbours_[node].end()) {
        merge(node, *link);
      }
    }
  }

  /// An edge is of no use if its ends have a free neighbour in common.
  void drop_bypassed_edges(int node) {
    const std::vector<int> around(neighbours_[node].begin(), neighbours_[node].end());
    for (const int bypass : around) {
      if (!is_free(bypass) || !adjacent(node, bypass)) {
        continue;
      }
      for (const int other : around) {
        if (adjacent(bypass, other)) {
          neighbours_[node].erase(other);
          neighbours_[other].erase(node);
          enqueue(other);
        }
      }
    }
  }

  /// Whether a node that costs no more can stand in for this one. It is a neighbour of the least
  /// connected neighbour, or that one itself.
  [[nodiscard]] bool is_dominated(int node) const {
    const int narrowest =
        std::ranges::min(neighbours_[node], {}, [&](int other) { return degree(other); });
    const auto stands_in = [&](int rival) {
      const auto touches = [&](int other) { return other == rival || adjacent(other, rival); };
      return rival != node && (is_free(rival) || weight(rival) >= weight(node)) &&
             std::ranges::all_of(neighbours_[node], touches);
    };
    return stands_in(narrowest) || (degree(narrowest) <= 8 * max_degree &&
                                    std::ranges::any_of(neighbours_[narrowest], stands_in));
  }

  /// For a node that may just have become free. No other two free nodes touch, so this need not
  /// look beyond its neighbours, one of which may be a hub.
  void merge_free_neighbours(int node) {
    if (!is_free(node)) {
      return;
    }
    std::vector<int> others;
    std::ranges::copy_if(neighbours_[node], std::back_inserter(others),
                         [&](int other) { return is_free(other); });
    for (const int other : others) {
      node = merge(node, other);
    }
  }

  /// Merges the connected piece of free nodes around `start`.
  void merge_free_piece(int start) {
    if (!alive_[start] || !is_free(start)) {
      return;
    }
    std::vector<int> piece{start};
    std::set<int> seen{start};
    for (std::size_t next = 0; next < piece.size(); ++next) {
      for (const int other : neighbours_[piece[next]]) {
        if (is_free(other) && seen.insert(other).second) {
          piece.push_back(other);
        }
      }
    }
    for (const int other : std::span(piece).subspan(1)) {
      start = merge(start, other);
    }
  }

  /// Contracts the edge between two nodes, and returns the one that is left.
  int merge(int kept, int gone) {
    if (degree(kept) < degree(gone)) {
      std::swap(kept, gone);
    }
    for (const int other : neighbours_[gone]) {
      if (other != kept) {
        neighbours_[other].insert(kept);
        neighbours_[kept].insert(other);
      }
    }
    instance_.weights[kept] += weight(gone);
    std::vector<int>& members = instance_.members[kept];
    if (members.size() < instance_.members[gone].size()) {
      members.swap(instance_.members[gone]);
    }
    members.insert(members.end(), instance_.members[gone].begin(), instance_.members[gone].end());
    if (instance_.root == gone) {
      instance_.root = kept;
    }
    remove(gone);
    return kept;
  }

  void remove(int node) {
    for (const int other : neighbours_[node]) {
      neighbours_[other].erase(node);
      enqueue(other);
    }
    neighbours_[node].clear();
    alive_[node] = false;
  }

  void enqueue(int node) {
    if (!queued_[node]) {
      queued_[node] = true;
      queue_.push_back(node);
    }
  }

  [[nodiscard]] Instance compacted() {
    Instance result;
    std::vector<int> numbers(instance_.node_count(), no_node);
    std::vector<Edge> edges;
    for (int node = 0; node < instance_.node_count(); ++node) {
      if (!alive_[node]) {
        continue;
      }
      numbers[node] = static_cast<int>(result.weights.size());
      result.weights.push_back(weight(node));
      result.members.push_back(std::move(instance_.members[node]));
      for (const int other : neighbours_[node]) {
        if (other < node) {
          edges.push_back({numbers[other], numbers[node]});
        }
      }
    }
    result.topology = Topology(static_cast<int>(result.weights.size()), std::move(edges));
    result.root = instance_.root == no_node ? no_node : numbers[instance_.root];
    return result;
  }

  Instance instance_;  ///< Its topology is out of date; `neighbours_` holds the edges.
  Incumbent& incumbent_;
  std::vector<std::set<int>> neighbours_;
  std::vector<bool> alive_;
  std::vector<bool> queued_;
  std::deque<int> queue_;
};

}  // namespace hades::detail::mwcs
