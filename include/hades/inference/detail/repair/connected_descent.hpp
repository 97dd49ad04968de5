// Lowers an energy one node at a time, by moves that break no region that is in one piece.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/inference/connectivity.hpp>

namespace hades::detail {

template <class Scalar>
class ConnectedDescent {
 public:
  /// It changes `labels` in place. All arguments must outlive the object.
  ConnectedDescent(const PairwiseModel<Scalar>& model, std::span<const ConnectedRegion> regions,
                   std::span<int> labels)
      : model_(model), labels_(labels), visits_(model.node_count() + 1, 0) {
    for (const ConnectedRegion& region : regions) {
      if (region.is_connected(labels)) {
        guarded_.push_back(&region);
      }
    }
  }

  void run() {
    constexpr int max_sweeps = 20;
    std::vector<bool> pending(model_.node_count(), true);
    bool moved = true;
    for (int sweep = 0; moved && sweep < max_sweeps; ++sweep) {
      moved = false;
      for (int node = 0; node < model_.node_count(); ++node) {
        if (pending[node] && improve(node)) {
          moved = true;
          for (const auto [neighbour, edge] : model_.topology().incident(node)) {
            pending[neighbour] = true;
          }
        }
        pending[node] = false;
      }
    }
  }

 private:
  /// A way round a node is looked for among this many nodes, which keeps a sweep linear.
  static constexpr std::size_t max_detour = 64;
  /// The search passes over nodes with this many more edges than the one that it goes round.
  static constexpr std::size_t hub_degree = 256;

  bool improve(int node) {
    const int old_label = labels_[node];
    int best = old_label;
    double least = local_energy(node, old_label);
    for (int label = 0; label < model_.label_count(node); ++label) {
      const double energy = label == old_label ? least : local_energy(node, label);
      if (energy < least && keeps_regions(node, label)) {
        best = label;
        least = energy;
      }
    }
    labels_[node] = best;
    return best != old_label;
  }

  [[nodiscard]] double local_energy(int node, int label) const {
    double energy = model_.unary(node)[label];
    for (const Incidence step : model_.topology().incident(node)) {
      energy += model_.energy_along(node, step, label, labels_[step.neighbour]);
    }
    return energy;
  }

  bool keeps_regions(int node, int label) {
    return std::ranges::all_of(guarded_, [&](const ConnectedRegion* region) {
      if (region->takes(label) == region->takes(labels_[node])) {
        return true;
      }
      adjacent_members_.clear();
      for (const auto [neighbour, edge] : region->topology().incident(node)) {
        if (region->holds(neighbour, labels_)) {
          adjacent_members_.push_back(neighbour);
        }
      }
      return region->takes(label) ? !adjacent_members_.empty() : has_detour(*region, node);
    });
  }

  /// Whether the members next to `node` stay connected without it.
  bool has_detour(const ConnectedRegion& region, int node) {
    if (adjacent_members_.size() <= 1) {
      return true;
    }
    visits_[node] = visits_[adjacent_members_.front()] = ++visit_;
    queue_.assign(1, adjacent_members_.front());
    for (std::size_t next = 0; next < std::min(queue_.size(), max_detour); ++next) {
      const auto steps = region.topology().incident(queue_[next]);
      if (steps.size() > hub_degree + region.topology().incident(node).size()) {
        continue;
      }
      for (const auto [neighbour, edge] : steps) {
        if (visits_[neighbour] != visit_ && region.holds(neighbour, labels_)) {
          visits_[neighbour] = visit_;
          queue_.push_back(neighbour);
        }
      }
      if (std::ranges::all_of(adjacent_members_, [&](int end) { return visits_[end] == visit_; })) {
        return true;
      }
    }
    return false;
  }

  const PairwiseModel<Scalar>& model_;
  std::span<int> labels_;
  std::vector<const ConnectedRegion*> guarded_;
  std::vector<int> adjacent_members_;
  std::vector<int> queue_;
  std::vector<std::int64_t> visits_;
  std::int64_t visit_ = 0;
};

}  // namespace hades::detail
