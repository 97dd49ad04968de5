// Makes one piece of a region: each stray piece is bridged to the rest or relabelled, whichever
// costs less. That is a prize-collecting Steiner problem, in which a piece's prize is the energy
// that relabelling it would add.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/inference/connectivity.hpp>
#include <hades/inference/detail/repair/steiner_forest.hpp>

namespace hades::detail {

template <class Scalar>
class RegionJoiner {
 public:
  /// `regions` are all the potentials, `region` the one to join. All must outlive the joiner.
  RegionJoiner(const PairwiseModel<Scalar>& model, std::span<const ConnectedRegion> regions,
               const ConnectedRegion& region, std::span<const int> labels)
      : model_(model),
        region_(region),
        labels_(labels),
        pieces_(region.pieces(labels)),
        wants_neighbour_(model.max_label_count()),
        flipped_(labels.begin(), labels.end()),
        gains_(region.topology().node_count()),
        edge_gains_(region.topology().edge_count()) {
    for (const ConnectedRegion& other : regions) {
      wants_neighbour_[other.label()] = wants_neighbour_[other.label()] || !other.is_background();
    }
    choose_flipped_labels();
    price_flips();
  }

  /// A labelling in which the region is one piece. Without `bridges` it only loses nodes.
  [[nodiscard]] std::vector<int> joined(bool bridges) const {
    std::vector<int> terminals = heads_;
    std::ranges::sort(terminals, {}, [&](int head) {
      return std::tuple(head != region_.outside(), -gains_[head], head);
    });
    const SteinerForest forest =
        grow_forest(region_.topology(), terminals, [&](int, Incidence step) {
          if (is_member(step.neighbour)) {
            return 0.0;
          }
          const double cost = -gains_[step.neighbour] - edge_gains_[step.edge];
          return bridges ? std::max(cost, least_step) : ShortestPaths::unreached;
        });
    const std::vector<int> tree = best_subtree(
        forest, [&](int node) { return gains_[node]; }, [&](int edge) { return edge_gains_[edge]; },
        region_.outside());

    std::vector<int> labels(labels_.begin(), labels_.end());
    std::vector<bool> kept(pieces_.count);
    for (const int node : tree) {
      if (is_member(node)) {
        kept[pieces_.of_node[node]] = true;
      } else {
        labels[node] = flipped_[node];
      }
    }
    for (int node = 0; node < model_.node_count(); ++node) {
      if (is_member(node) && !kept[pieces_.of_node[node]]) {
        labels[node] = flipped_[node];
      }
    }
    return labels;
  }

 private:
  /// Keeps bridges short where they cost nothing.
  static constexpr double least_step = 1e-12;

  /// A forbidden state becomes a very dear one, so that differences stay numbers.
  [[nodiscard]] static double finite(double energy) { return std::min(energy, 1e15); }

  [[nodiscard]] bool is_member(int node) const { return pieces_.of_node[node] != no_piece; }

  /// Gives each node its best label on the other side of the region's edge. Members take theirs
  /// from the rim inwards, so that each can carry on a label from outside.
  void choose_flipped_labels() {
    std::vector<int> settled(labels_.begin(), labels_.end());
    std::vector<int> queue;
    for (int node = 0; node < model_.node_count(); ++node) {
      if (is_member(node)) {
        settled[node] = unsettled;
      } else {
        flipped_[node] = best_flip(node, labels_);
        queue.push_back(node);
      }
    }
    const auto settle = [&](int node) {
      if (settled[node] == unsettled) {
        settled[node] = flipped_[node] = best_flip(node, settled);
        queue.push_back(node);
      }
    };
    std::size_t next = 0;
    for (int unreached = 0; unreached < model_.node_count(); settle(unreached++)) {
      for (; next < queue.size(); ++next) {
        for (const auto [neighbour, edge] : model_.topology().incident(queue[next])) {
          settle(neighbour);
        }
      }
    }
  }

  /// The cheapest label that changes the node's membership. One that would start a new piece of
  /// another connected label is the last resort.
  [[nodiscard]] int best_flip(int node, std::span<const int> around) const {
    if (is_member(node) == region_.is_background()) {
      return region_.label();
    }
    int best = labels_[node];
    std::pair best_rank{true, forbidden<double>};
    for (int label = 0; label < model_.label_count(node); ++label) {
      double energy = finite(model_.unary(node)[label]);
      bool isolated = wants_neighbour_[label];
      for (const Incidence step : model_.topology().incident(node)) {
        if (around[step.neighbour] != unsettled) {
          energy += finite(model_.energy_along(node, step, label, around[step.neighbour]));
          isolated = isolated && around[step.neighbour] != label;
        }
      }
      if (label != region_.label() && std::pair(isolated, energy) < best_rank) {
        best = label;
        best_rank = {isolated, energy};
      }
    }
    return best;
  }

  /// The head of a piece gains its prize. Any other node loses what flipping it costs, and an edge
  /// between two of those corrects that for flipping both.
  void price_flips() {
    heads_.assign(pieces_.count, no_node);
    for (int node = 0; node < region_.topology().node_count(); ++node) {
      if (is_member(node)) {
        heads_[pieces_.of_node[node]] = node;  // The outside is last, so it heads its piece.
      }
    }
    const auto charge = [&](int node, double added_energy) {
      if (is_member(node)) {
        gains_[heads_[pieces_.of_node[node]]] += added_energy;
      } else {
        gains_[node] -= added_energy;
      }
    };
    for (int node = 0; node < model_.node_count(); ++node) {
      const auto unary = model_.unary(node);
      charge(node, finite(unary[flipped_[node]]) - finite(unary[labels_[node]]));
    }
    for (int edge = 0; edge < model_.edge_count(); ++edge) {
      const auto [from, to] = model_.topology().edge(edge);
      const double now = finite(model_.edge_energy(edge, labels_[from], labels_[to]));
      const double both = finite(model_.edge_energy(edge, flipped_[from], flipped_[to])) - now;
      if (is_member(from) && is_member(to)) {
        charge(from, both);
        continue;
      }
      const double first = finite(model_.edge_energy(edge, flipped_[from], labels_[to])) - now;
      const double second = finite(model_.edge_energy(edge, labels_[from], flipped_[to])) - now;
      charge(from, first);
      charge(to, second);
      if (!is_member(from) && !is_member(to)) {
        edge_gains_[edge] = first + second - both;
      }
    }
  }

  static constexpr int unsettled = -1;

  const PairwiseModel<Scalar>& model_;
  const ConnectedRegion& region_;
  std::span<const int> labels_;
  Pieces pieces_;
  std::vector<bool> wants_neighbour_;  ///< By label: whether some potential wants it connected.
  std::vector<int> flipped_;
  std::vector<int> heads_;  ///< One node of each piece.
  std::vector<double> gains_;
  std::vector<double> edge_gains_;
};

}  // namespace hades::detail
