// A model's links as sweeps walk them: the nodes in an order that solves forests in one pass, and
// each node's links split into earlier and later ones.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/merged_edges.hpp>

namespace hades::detail {

/// A link as seen from one of its ends.
template <std::floating_point Scalar>
struct Arc {
  int neighbour = 0;
  int table = 0;  ///< Twice the table's number, plus 1 if its columns are this end's labels.
  Scalar weight = 0;
  std::uint32_t message = 0;  ///< Where the link's message starts.
};

template <std::floating_point Scalar>
class SweepGraph {
 public:
  using Arcs = std::span<const Arc<Scalar>>;

  /// Validates `model`, which must then stay alive and unchanged while this is in use.
  void build(const PairwiseModel<Scalar>& model, ParallelEdges parallel = ParallelEdges::merge) {
    links_.build(model, parallel);
    order_nodes();
    place_arcs();
  }

  [[nodiscard]] const PairwiseModel<Scalar>& model() const { return links_.model(); }
  [[nodiscard]] bool is_forest() const { return is_forest_; }

  /// In a forest every node follows its parent; otherwise this is the model's own order.
  [[nodiscard]] std::span<const int> order() const { return order_; }

  [[nodiscard]] Arcs arcs(int node) const { return between(2 * node, 2 * node + 2); }
  [[nodiscard]] Arcs earlier(int node) const { return between(2 * node, 2 * node + 1); }
  [[nodiscard]] Arcs later(int node) const { return between(2 * node + 1, 2 * node + 2); }

  /// The arc's table, without its weight, indexed [own label][neighbour's label].
  [[nodiscard]] TableView<Scalar> outward(const Arc<Scalar>& arc) const {
    return links_.view(arc.table);
  }

  /// The same, indexed [neighbour's label][own label].
  [[nodiscard]] TableView<Scalar> inward(const Arc<Scalar>& arc) const {
    return links_.view(arc.table ^ 1);
  }

  /// The number of scalars in one message per link, each as wide as the link's wider end.
  [[nodiscard]] std::size_t message_size() const { return message_size_; }

 private:
  [[nodiscard]] Arcs between(int first, int last) const {
    return {arcs_.data() + starts_[first], arcs_.data() + starts_[last]};
  }

  void order_nodes() {
    const int nodes = model().node_count();
    const int links = static_cast<int>(links_.all().size());
    order_.resize(nodes);
    is_forest_ = links <= nodes && links + order_breadth_first() == nodes;
    if (!is_forest_) {
      std::iota(order_.begin(), order_.end(), 0);
      rank_ = order_;
    }
  }

  /// Returns the number of components.
  int order_breadth_first() {
    rank_.assign(model().node_count(), -1);
    int components = 0;
    int placed = 0;
    const auto place = [&](int node) {
      if (rank_[node] < 0) {
        rank_[node] = placed;
        order_[placed++] = node;
      }
    };
    for (int root = 0, next = 0; root < model().node_count(); ++root) {
      components += rank_[root] < 0 ? 1 : 0;
      for (place(root); next < placed; ++next) {
        for (const auto [neighbour, edge] : model().topology().incident(order_[next])) {
          if (model().term(edge).weight > 0) {
            place(neighbour);
          }
        }
      }
    }
    return components;
  }

  /// A counting sort by node, and within a node by earlier or later.
  void place_arcs() {
    const auto bucket = [&](int node, int neighbour) {
      return 2 * node + (rank_[neighbour] > rank_[node] ? 1 : 0);
    };
    starts_.assign(std::size_t{2} * model().node_count() + 2, 0);
    for (const auto& link : links_.all()) {
      ++starts_[bucket(link.low, link.high) + 1];
      ++starts_[bucket(link.high, link.low) + 1];
    }
    // Now starts_[b + 1] is where bucket b starts; filling moves it to where b + 1 starts.
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0);
    arcs_.resize(2 * links_.all().size());
    message_size_ = 0;
    for (const auto& [low, high, table, weight] : links_.all()) {
      const auto message = static_cast<std::uint32_t>(message_size_);
      arcs_[starts_[bucket(low, high) + 1]++] = {high, table, weight, message};
      arcs_[starts_[bucket(high, low) + 1]++] = {low, table ^ 1, weight, message};
      message_size_ += padded_width(std::max(model().label_count(low), model().label_count(high)));
    }
    require(message_size_ <= std::numeric_limits<std::uint32_t>::max(), "edges times labels is ",
            message_size_, ", above the limit of 2^32");
  }

  MergedEdges<Scalar> links_;
  std::vector<int> order_;
  std::vector<int> rank_;
  std::vector<int> starts_;
  std::vector<Arc<Scalar>> arcs_;
  std::size_t message_size_ = 0;
  bool is_forest_ = true;
};

}  // namespace hades::detail
