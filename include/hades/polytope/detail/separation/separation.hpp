// Exact separation of y_i + y_j - y(S) <= 1, where the nodes S separate i from j. These
// inequalities define facets of the connected subgraph polytope (Nowozin and Lampert).
//
// One i suffices, the node with the largest y: if (i', j', S) is violated then y(S) < y_i, so i is
// outside S and S separates it from i' or from j'. For j the local maxima of y suffice likewise.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/graph/pieces.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/search/cutting_plane_lp.hpp>
#include <hades/polytope/detail/separation/separator_flow.hpp>

namespace hades::detail {

/// The inequalities y_root + y_stray - y(separator) <= 1, one for each of the strays.
struct SeparatorCut {
  int root = 0;
  std::vector<int> strays{};     ///< The most violated first.
  std::vector<int> separator{};  ///< Minimal: without any one of its nodes it does not separate.
  std::vector<int> enclosed{};  ///< A separator that is not empty parts the strays from all others.
};

/// Reduces the boundary of a connected set to the nodes that lead on to the root.
class SeparatorPruner {
 public:
  SeparatorPruner(const Topology& topology, int root)
      : topology_(topology),
        root_(root),
        depths_(topology.node_count(), unreached),
        marks_(topology.node_count(), Mark::none) {
    std::vector<int> queue{root};
    depths_[root] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const auto [neighbour, edge] : topology.incident(queue[next])) {
        if (depths_[neighbour] == unreached) {
          depths_[neighbour] = depths_[queue[next]] + 1;
          queue.push_back(neighbour);
        }
      }
    }
  }

  /// Floods from `stray` through the nodes with `inside(node)`, which become the strays of a cut
  /// whose separator is among their neighbours.
  SeparatorCut cut_around(int stray, std::predicate<int> auto inside) {
    std::vector<int> side{stray};
    std::vector<int> boundary;
    mark(stray, Mark::barred);
    for (std::size_t next = 0; next < side.size(); ++next) {
      for (const auto [neighbour, edge] : topology_.incident(side[next])) {
        if (marks_[neighbour] == Mark::none) {
          mark(neighbour, Mark::barred);
          (inside(neighbour) ? side : boundary).push_back(neighbour);
        }
      }
    }
    safe_depth_ = unreached;
    for (const int node : boundary) {
      safe_depth_ = std::min(safe_depth_, depths_[node]);
    }
    std::erase_if(boundary, [&](int node) {
      const auto leads_on = [&](Incidence step) { return reaches_root(step.neighbour); };
      return safe_depth_ == unreached || std::ranges::none_of(topology_.incident(node), leads_on);
    });
    for (const int node : boundary) {
      marks_[node] = Mark::none;
    }
    std::vector<int> enclosed;
    for (; !marked_.empty(); marked_.pop_back()) {
      if (std::exchange(marks_[marked_.back()], Mark::none) == Mark::barred) {
        enclosed.push_back(marked_.back());
      }
    }
    return {root_, std::move(side), std::move(boundary), std::move(enclosed)};
  }

 private:
  enum class Mark : char { none, barred, reaches_root };
  static constexpr int unreached = std::numeric_limits<int>::max();

  void mark(int node, Mark mark) {
    marks_[node] = mark;
    marked_.push_back(node);
  }

  /// Whether a path from `start` reaches the root without meeting the boundary. It heads for
  /// shallow nodes, and is through at one that is no deeper than the whole boundary.
  bool reaches_root(int start) {
    const std::size_t first_visited = marked_.size();
    open_.assign(1, {depths_[start], start});
    while (!open_.empty()) {
      std::ranges::pop_heap(open_, std::greater{});
      const auto [depth, node] = open_.back();
      open_.pop_back();
      if (marks_[node] == Mark::barred) {
        continue;
      }
      if (marks_[node] == Mark::reaches_root || depth <= safe_depth_) {
        for (const int visited : std::span(marked_).subspan(first_visited)) {
          marks_[visited] = Mark::reaches_root;
        }
        return true;
      }
      mark(node, Mark::barred);
      for (const auto [neighbour, edge] : topology_.incident(node)) {
        open_.emplace_back(depths_[neighbour], neighbour);
        std::ranges::push_heap(open_, std::greater{});
      }
    }
    return false;
  }

  const Topology& topology_;
  int root_;
  std::vector<int> depths_;  ///< Edges from the root.
  std::vector<Mark> marks_;
  std::vector<int> marked_;
  std::vector<std::pair<int, int>> open_;  ///< A heap of depths and nodes.
  int safe_depth_ = 0;
};

/// One node of each local maximum of y, from candidates that are sorted by falling y.
[[nodiscard]] inline std::vector<int> find_peaks(const Topology& topology,
                                                 std::span<const double> y,
                                                 std::span<const int> candidates) {
  std::vector<int> peaks;
  std::vector<bool> below_a_peak(y.size());
  std::vector<int> slope;
  for (const int candidate : candidates) {
    if (below_a_peak[candidate]) {
      continue;
    }
    peaks.push_back(candidate);
    slope.push_back(candidate);
    while (!slope.empty()) {
      const int node = slope.back();
      slope.pop_back();
      for (const auto [next, edge] : topology.incident(node)) {
        if (!below_a_peak[next] && y[next] > 0 && y[next] <= y[node] + SeparatorFlow::negligible) {
          below_a_peak[next] = true;
          slope.push_back(next);
        }
      }
    }
  }
  return peaks;
}

/// Finds inequalities that `y` violates by more than `allowance`, at least one whenever there is
/// one and time does not run out. `root` must have the largest y. Among strays of equal y, those of
/// larger `priorities` come first. Each separator is the lightest one nearest to its strays.
[[nodiscard]] inline std::vector<SeparatorCut> find_separator_cuts(
    const Topology& topology, std::span<const double> y, int root,
    std::span<const double> priorities, double allowance = 0,
    const Deadline& deadline = Deadline(no_time_limit)) {
  constexpr std::size_t max_strays = 4;  // For one separator.
  // The inequality is violated if y_stray - y(S) exceeds this.
  const double threshold = 1 - y[root] + allowance + lp_tolerance;
  const auto rank = [&](int node) { return std::tuple(-y[node], -priorities[node], node); };

  std::vector<int> candidates(y.size());
  std::iota(candidates.begin(), candidates.end(), 0);
  std::erase_if(candidates, [&](int node) { return y[node] <= threshold || node == root; });
  std::ranges::sort(candidates, {}, rank);
  candidates.insert(candidates.begin(), root);
  const std::vector<int> peaks = find_peaks(topology, y, candidates);
  if (peaks.size() == 1) {
    return {};
  }

  const Pieces support =
      find_pieces(topology, [&](int node) { return y[node] > SeparatorFlow::negligible; });
  SeparatorFlow flow(topology, y, root);
  SeparatorPruner pruner(topology, root);
  std::vector<SeparatorCut> cuts;
  std::vector<bool> cut_off(y.size());
  for (const int peak : std::span(peaks).subspan(1)) {
    const int piece = support.of_node[peak];
    const bool needs_flow = piece == support.of_node[root];
    if (cut_off[peak] || deadline.passed() ||
        (needs_flow && y[peak] - flow.solve(peak) <= threshold)) {
      continue;
    }
    const auto on_stray_side = [&](int node) {
      return needs_flow ? flow.on_stray_side(node) : support.of_node[node] == piece;
    };
    SeparatorCut cut = pruner.cut_around(peak, on_stray_side);
    double weight = 0;
    for (const int node : cut.separator) {
      weight += y[node];
    }
    std::erase_if(cut.strays, [&](int node) { return y[node] - weight <= threshold; });
    std::ranges::sort(cut.strays, {}, rank);
    cut.strays.resize(std::min(cut.strays.size(), max_strays));
    for (const int stray : cut.strays) {
      cut_off[stray] = true;
    }
    if (!cut.strays.empty()) {
      cuts.push_back(std::move(cut));
    }
  }
  return cuts;
}

}  // namespace hades::detail
