// An upper bound without an LP, and the nodes that it rules out (after Wong's dual ascent).
//
// A moat is a set W around a terminal t. A connected set that holds t lies inside W or holds a
// neighbour of W. So t may spend its weight on the tolls of all those neighbours at once, and
//   weight(T) <= unspent + (what was spent on moats around r) - (the tolls left on T)
// for every connected T and each of its terminals r. No moat grows around the root.
// Terminals whose moats meet have the same moats from then on, so they pool their weights.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/detail/shortest_paths.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/mwcs/instance.hpp>

namespace hades::detail::mwcs {

struct Moat {
  int terminal = 0;
  std::vector<int> boundary{};
};

class DualAscent {
 public:
  /// The bound is valid whenever the deadline stops it. `instance` must outlive the object.
  DualAscent(const Instance& instance, const Deadline& deadline)
      : instance_(instance),
        terminals_(instance.terminals()),
        tolls_(instance.node_count()),
        pools_(instance.node_count()),
        enclosing_(instance.node_count(), 0),
        visits_(instance.node_count(), 0) {
    for (int node = 0; node < instance.node_count(); ++node) {
      tolls_[node] = instance.toll(node);
      pools_[node].heir = node;
    }
    for (const int terminal : terminals_) {
      const std::size_t degree = instance.topology.incident(terminal).size();
      const bool is_root = terminal == instance.root;
      pools_[terminal] = {terminal, instance.weights[terminal], is_root ? endless : degree, degree};
      if (!is_root) {
        waiting_.emplace(degree, terminal);
      }
    }
    while (!waiting_.empty() && !deadline.passed()) {
      const int terminal = waiting_.top().second;
      waiting_.pop();
      grow(terminal);
    }
    for (const int terminal : terminals_) {
      unspent_ += pools_[terminal].budget;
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

  static constexpr std::size_t endless = std::numeric_limits<std::size_t>::max();

  /// The weight that a node has to spend, and the size of its last moat.
  struct Pool {
    int heir = 0;  ///< The node itself, or one whose moat has taken it in.
    double budget = 0;
    std::size_t edges = 0;  ///< Those of the nodes inside; `endless` for the root.
    std::size_t boundary = 0;
  };

  /// A node in or next to the growing moat. Its toll is paid once so much has been spent.
  struct Reached {
    double paid_at = 0;
    int node = 0;
  };

  [[nodiscard]] std::span<const int> starts() const {
    return std::span(terminals_).first(instance_.root == no_node ? terminals_.size() : 1);
  }

  /// Widens the terminal's moat while its boundary is among the smallest, since a small one uses up
  /// the fewest tolls for its gain.
  void grow(int terminal) {
    Pool& pool = pools_[terminal];
    visits_[terminal] = ++visit_;
    inside_.clear();
    boundary_.assign(1, {0, terminal});
    scanned_edges_ = 0;
    double spent = 0;
    int larger = no_node;
    while (spent < pool.budget && (larger = absorb_paid_nodes(terminal, spent)) == no_node) {
      pool.boundary = boundary_.size();
      if (!waiting_.empty() && 4 * pool.boundary > 5 * waiting_.top().first) {
        waiting_.emplace(pool.boundary, terminal);
        break;
      }
      spent = boundary_.empty() ? pool.budget : std::min(pool.budget, boundary_.front().paid_at);
      record_moat(terminal);
    }
    pool.budget -= spent;
    charge(spent);
    if (larger != no_node) {
      if (pools_[larger].budget == 0 && larger != instance_.root) {
        waiting_.emplace(pools_[larger].boundary, larger);
      }
      merge_pools(larger, terminal);
    }
  }

  /// Moves the boundary past every node whose toll is paid, and takes over the smaller pools that
  /// it meets. Stops at a larger one, which saves scanning that again, and returns its terminal.
  int absorb_paid_nodes(int terminal, double spent) {
    std::size_t next = inside_.size();
    while (!boundary_.empty() && boundary_.front().paid_at <= spent) {
      std::ranges::pop_heap(boundary_, std::greater{}, &Reached::paid_at);
      inside_.push_back(boundary_.back());
      boundary_.pop_back();
    }
    for (; next < inside_.size(); ++next) {
      const int node = inside_[next].node;
      if (const int other = owner(node); other != terminal) {
        if (pools_[other].edges > pools_[terminal].edges) {
          return other;
        }
        merge_pools(terminal, other);
      }
      reach_neighbours(node, spent);
      pools_[terminal].edges = std::max(pools_[terminal].edges, scanned_edges_);
    }
    return no_node;
  }

  void reach_neighbours(int node, double spent) {
    for (const auto [neighbour, edge] : instance_.topology.incident(node)) {
      ++scanned_edges_;
      if (std::exchange(visits_[neighbour], visit_) == visit_) {
        continue;
      }
      if (tolls_[neighbour] > 0) {
        boundary_.push_back({spent + tolls_[neighbour], neighbour});
        std::ranges::push_heap(boundary_, std::greater{}, &Reached::paid_at);
      } else {
        inside_.push_back({spent, neighbour});
      }
    }
  }

  /// Books what the growing moat has spent on the nodes that it reached.
  void charge(double spent) {
    for (const auto [paid_at, node] : boundary_) {
      tolls_[node] = std::min(tolls_[node], paid_at - spent);
    }
    for (const auto [paid_at, node] : inside_) {
      tolls_[node] = 0;
      enclosing_[node] += spent - paid_at;
    }
  }

  int owner(int node) {
    while (pools_[node].heir != node) {
      node = pools_[node].heir = pools_[pools_[node].heir].heir;
    }
    return node;
  }

  void merge_pools(int kept, int gone) {
    pools_[kept].budget += std::exchange(pools_[gone].budget, 0);
    pools_[gone].heir = kept;
  }

  void record_moat(int terminal) {
    recorded_nodes_ += std::ssize(boundary_);
    if (recorded_nodes_ <= 100L * instance_.node_count()) {
      Moat& moat = moats_.emplace_back(Moat{terminal});
      for (const Reached reached : boundary_) {
        moat.boundary.push_back(reached.node);
      }
    }
  }

  const Instance& instance_;
  std::vector<int> terminals_;
  std::vector<double> tolls_;
  std::vector<Pool> pools_;
  std::vector<double> enclosing_;  ///< What was spent on the moats around each node.
  double unspent_ = 0;
  std::vector<Moat> moats_;
  long recorded_nodes_ = 0;

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
  std::vector<long> visits_;
  long visit_ = 0;
  std::size_t scanned_edges_ = 0;
  std::vector<Reached> inside_;
  std::vector<Reached> boundary_;  ///< A heap, with the node that is paid next on top.
};

}  // namespace hades::detail::mwcs
