// An upper bound without an LP, and the nodes that it rules out (after Wong's dual ascent).
//
// A moat is a set W around a terminal t. A connected set that holds t lies inside W or holds a
// neighbour of W. So t may spend its weight on the tolls of all those neighbours at once, and
//   weight(T) <= unspent + (what was spent on moats around r) - (the tolls left on T)
// for every connected T and each of its terminals r. No moat grows around the root.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/shortest_paths.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/polytope/mwcs/instance.hpp>

namespace hades::mwcs {

struct Moat {
  int terminal = 0;
  std::vector<int> boundary;
};

class DualAscent {
 public:
  /// The bound is valid whenever the deadline stops it. `instance` must outlive the object.
  DualAscent(const Instance& instance, const Deadline& deadline)
      : instance_(instance),
        terminals_(instance.terminals()),
        tolls_(instance.node_count()),
        budgets_(instance.weights),
        enclosing_(instance.node_count(), 0),
        visits_(instance.node_count(), 0) {
    for (int node = 0; node < instance.node_count(); ++node) {
      tolls_[node] = instance.toll(node);
    }
    for (const int terminal : terminals_) {
      if (terminal != instance.root) {
        waiting_.emplace(instance.topology.incident(terminal).size(), terminal);
      }
    }
    while (!waiting_.empty() && !deadline.passed()) {
      const int terminal = waiting_.top().second;
      waiting_.pop();
      grow(terminal);
    }
    for (const int terminal : terminals_) {
      unspent_ += budgets_[terminal];
    }
  }

  /// No connected set that counts weighs more.
  [[nodiscard]] double bound() const {
    double most_spent = 0;
    for (const int start : starts()) {
      most_spent = std::max(most_spent, enclosing_[start]);
    }
    return unspent_ + most_spent;
  }

  /// The tolls that are left. Good sets keep to the nodes where they are small.
  [[nodiscard]] std::span<const double> tolls() const { return tolls_; }

  /// Those moats that received weight, as many as fit in memory linear in the graph.
  [[nodiscard]] std::span<const Moat> moats() const { return moats_; }

  /// The nodes that no set heavier than `weight` needs. A node that it does need lies on a path
  /// from the root (or any terminal, if there is none) to another terminal, and pays its tolls.
  [[nodiscard]] std::vector<int> useless_nodes(double weight) const {
    ShortestPaths inwards(instance_.topology);
    ShortestPaths outwards(instance_.topology);
    for (const int start : starts()) {
      inwards.add_source(start, -enclosing_[start]);
    }
    for (const int terminal : terminals_) {
      if (terminal != instance_.root) {
        outwards.add_source(terminal);
      }
    }
    const auto toll_on_leaving = [&](int node, Incidence /*step*/) { return tolls_[node]; };
    inwards.settle_all(toll_on_leaving);
    outwards.settle_all(toll_on_leaving);

    std::vector<int> nodes;
    for (int node = 0; node < instance_.node_count(); ++node) {
      const bool is_start = instance_.root == no_node && instance_.is_terminal(node);
      const double paid = is_start
                              ? -enclosing_[node]
                              : inwards.distance(node) + tolls_[node] + outwards.distance(node);
      if (node != instance_.root && unspent_ - paid <= weight) {
        nodes.push_back(node);
      }
    }
    return nodes;
  }

 private:
  using Entry = std::pair<std::size_t, int>;  ///< The size of a terminal's boundary, and itself.

  [[nodiscard]] std::span<const int> starts() const {
    return std::span(terminals_).first(instance_.root == no_node ? terminals_.size() : 1);
  }

  /// Widens the terminal's moat while its boundary is among the smallest, since a small one uses up
  /// the fewest tolls for its gain.
  void grow(int terminal) {
    visits_[terminal] = ++visit_;
    inside_.clear();
    boundary_.assign(1, terminal);
    double& budget = budgets_[terminal];
    while (budget > 0 && absorb_paid_nodes(budget)) {
      if (!waiting_.empty() && 4 * boundary_.size() > 5 * waiting_.top().first) {
        waiting_.emplace(boundary_.size(), terminal);
        break;
      }
      double spent = budget;
      for (const int node : boundary_) {
        spent = std::min(spent, tolls_[node]);
      }
      for (const int node : boundary_) {
        tolls_[node] -= spent;
      }
      budget -= spent;
      record_moat(terminal);
    }
    for (const auto& [node, budget_on_entry] : inside_) {
      enclosing_[node] += budget_on_entry - budget;
    }
  }

  /// Moves the boundary past every node whose toll is paid. False if that reaches the root.
  bool absorb_paid_nodes(double budget) {
    for (std::size_t index = 0; index < boundary_.size();) {
      const int node = boundary_[index];
      if (tolls_[node] > 0) {
        ++index;
        continue;
      }
      if (node == instance_.root) {
        return false;
      }
      boundary_[index] = boundary_.back();
      boundary_.pop_back();
      inside_.emplace_back(node, budget);
      for (const auto [neighbour, edge] : instance_.topology.incident(node)) {
        if (std::exchange(visits_[neighbour], visit_) != visit_) {
          boundary_.push_back(neighbour);
        }
      }
    }
    return true;
  }

  void record_moat(int terminal) {
    recorded_nodes_ += std::ssize(boundary_);
    if (recorded_nodes_ <= 100L * instance_.node_count()) {
      moats_.push_back({terminal, boundary_});
    }
  }

  const Instance& instance_;
  std::vector<int> terminals_;
  std::vector<double> tolls_;
  std::vector<double> budgets_;    ///< What each terminal has not spent.
  std::vector<double> enclosing_;  ///< What was spent on the moats around each node.
  double unspent_ = 0;
  std::vector<Moat> moats_;
  long recorded_nodes_ = 0;

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
  std::vector<long> visits_;
  long visit_ = 0;
  std::vector<std::pair<int, double>> inside_;
  std::vector<int> boundary_;
};

}  // namespace hades::mwcs
