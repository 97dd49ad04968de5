// An upper bound without an LP, and the nodes that it rules out (after Wong's dual ascent).
//
// A moat is a set W around a terminal t. A connected set that holds t lies inside W or holds a
// neighbour of W. So t may spend its weight on the tolls of all those neighbours at once, and
//   weight(T) <= unspent + (what was spent on moats around r) - (the tolls left on T)
// for every connected T and each of its terminals r. No moat grows around the root. Terminals whose
// moats meet pool what they have left, so that one of them widens the moat for all.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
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
        tolls_(instance.tolls()),
        budgets_(instance.node_count(), 0),
        leaders_(instance.node_count()),
        sizes_(instance.node_count(), 0),
        enclosing_(instance.node_count(), 0),
        visits_(instance.node_count(), 0) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (const int terminal : terminals_) {
      budgets_[terminal] = instance.weights[terminal];
      if (terminal != instance.root) {
        waiting_.emplace(instance.topology.incident(terminal).size(), terminal);
      }
    }
    while (!waiting_.empty() && !deadline.passed()) {
      const int terminal = waiting_.top().second;
      waiting_.pop();
      grow(terminal, deadline);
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
  void grow(int terminal, const Deadline& deadline) {
    visits_[terminal] = ++visit_;
    inside_.clear();
    boundary_.assign(1, terminal);
    double spent = 0;
    while (budgets_[terminal] > 0 && absorb_paid_nodes(terminal, spent) && !deadline.passed()) {
      if (!waiting_.empty() && 4 * boundary_.size() > 5 * waiting_.top().first) {
        waiting_.emplace(boundary_.size(), terminal);
        break;
      }
      double step = budgets_[terminal];
      for (const int node : boundary_) {
        step = std::min(step, tolls_[node]);
      }
      for (const int node : boundary_) {
        tolls_[node] -= step;
      }
      budgets_[terminal] -= step;
      spent += step;
      record_moat(terminal);
    }
    sizes_[terminal] = inside_.size();
    for (const auto& [node, spent_on_entry] : inside_) {
      enclosing_[node] += spent - spent_on_entry;
    }
  }

  /// Moves the boundary past every node whose toll is paid. False if it meets the root or a larger
  /// moat that still grows, which then takes over.
  bool absorb_paid_nodes(int terminal, double spent) {
    for (std::size_t index = 0; index < boundary_.size();) {
      const int node = boundary_[index];
      if (tolls_[node] > 0) {
        ++index;
        continue;
      }
      if (const int other = leader(node); other != terminal) {
        const bool larger =
            budgets_[other] > 0 && sizes_[other] > std::max(inside_.size(), sizes_[terminal]);
        if (larger || other == instance_.root) {
          pool(terminal, other);
          return false;
        }
        pool(other, terminal);
      }
      boundary_[index] = boundary_.back();
      boundary_.pop_back();
      inside_.emplace_back(node, spent);
      for (const auto [neighbour, edge] : instance_.topology.incident(node)) {
        if (std::exchange(visits_[neighbour], visit_) != visit_) {
          boundary_.push_back(neighbour);
        }
      }
    }
    return true;
  }

  void pool(int giver, int taker) {
    budgets_[taker] += std::exchange(budgets_[giver], 0);
    leaders_[giver] = taker;
  }

  int leader(int node) {
    while (leaders_[node] != node) {
      node = leaders_[node] = leaders_[leaders_[node]];
    }
    return node;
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
  std::vector<double> budgets_;  ///< What each terminal has not spent.
  std::vector<int>
      leaders_;  ///< A union-find forest, with the terminal that leads each moat on top.
  std::vector<std::size_t> sizes_;  ///< Of the moat that each leader last left.
  std::vector<double> enclosing_;   ///< What was spent on the moats around each node.
  double unspent_ = 0;
  std::vector<Moat> moats_;
  long recorded_nodes_ = 0;

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
  std::vector<long> visits_;
  long visit_ = 0;
  std::vector<std::pair<int, double>> inside_;  ///< Each with what was spent before it joined.
  std::vector<int> boundary_;
};

}  // namespace hades::mwcs
