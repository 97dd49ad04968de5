// Dijkstra's search, open to new sources while it runs.
#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include <hades/graph/pieces.hpp>
#include <hades/graph/topology.hpp>

namespace hades::detail {

/// The length of a step from a node along one of its edges: never negative, and infinite if barred.
template <class F>
concept StepLength = std::is_invocable_r_v<double, const F&, int, Incidence>;

class ShortestPaths {
 public:
  static constexpr double unreached = std::numeric_limits<double>::infinity();

  /// `topology` must outlive the search.
  explicit ShortestPaths(const Topology& topology)
      : topology_(&topology),
        distances_(topology.node_count(), unreached),
        previous_(topology.node_count(), {no_node, 0}) {}

  /// Starts paths at `node`. Nodes that come closer by it are settled again.
  void add_source(int node, double distance = 0) {
    if (distance < distances_[node]) {
      reach(node, distance, {no_node, 0});
    }
  }

  /// Settles the nearest open node and returns it, or `no_node` if there is none.
  int settle(const StepLength auto& length) {
    while (!open_.empty()) {
      const auto [distance, node] = open_.top();
      open_.pop();
      if (distance > distances_[node]) {
        continue;
      }
      for (const Incidence step : topology_->incident(node)) {
        const double farther = distance + length(node, step);
        if (farther < distances_[step.neighbour]) {
          reach(step.neighbour, farther, {node, step.edge});
        }
      }
      return node;
    }
    return no_node;
  }

  void settle_all(const StepLength auto& length) {
    while (settle(length) != no_node) {
    }
  }

  /// Forgets all paths, in time proportional to the nodes reached.
  void clear() {
    for (const int node : reached_) {
      distances_[node] = unreached;
    }
    reached_.clear();
    open_ = {};
  }

  [[nodiscard]] double distance(int node) const { return distances_[node]; }

  /// The step back towards the source; its neighbour is `no_node` at a source.
  [[nodiscard]] Incidence previous(int node) const { return previous_[node]; }

 private:
  using Entry = std::pair<double, int>;

  void reach(int node, double distance, Incidence previous) {
    if (distances_[node] == unreached) {
      reached_.push_back(node);
    }
    distances_[node] = distance;
    previous_[node] = previous;
    open_.emplace(distance, node);
  }

  const Topology* topology_;
  std::vector<double> distances_;
  std::vector<Incidence> previous_;
  std::vector<int> reached_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open_;
};

}  // namespace hades::detail
