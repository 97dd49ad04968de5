// The graph CRF's loss: the weights of the wrong nodes, each times that of its true class.
#pragma once

#include <algorithm>
#include <concepts>

#include <hades/graph/detail/lane_sum.hpp>
#include <hades/graph/feature_graph.hpp>
#include <hades/model/hamming_loss.hpp>

namespace hades::detail {

/// What multiplies every cost, given the `total` weight of the nodes that are not void.
[[nodiscard]] inline double loss_scale(const HammingLoss& loss, double total) {
  return loss.normalized && total > 0 ? 1 / total : 1;
}

/// `weight_of(node)` gives a node's weight.
[[nodiscard]] double graph_loss(const HammingLoss& loss, const GraphLabels& truth,
                                const GraphLabels& y, std::invocable<int> auto&& weight_of) {
  const int nodes = static_cast<int>(truth.labels.size());
  const auto counted = [&](int node) {
    return static_cast<double>(truth.labels[node] != void_label) * weight_of(node);
  };
  const auto if_wrong = [&](int node) {
    return static_cast<double>(truth.labels[node] != y.labels[node]) * counted(node);
  };
  const auto cost = [&](int node) {
    return if_wrong(node) * loss.cost(std::max(0, truth.labels[node]), 1);
  };
  const double sum =
      loss.class_weights.empty() ? sum_in_lanes(nodes, if_wrong) : sum_in_lanes(nodes, cost);
  return loss.normalized ? loss_scale(loss, sum_in_lanes(nodes, counted)) * sum : sum;
}

[[nodiscard]] inline double graph_loss(const HammingLoss& loss, const GraphLabels& truth,
                                       const GraphLabels& y) {
  require(y.labels.size() == truth.labels.size(), "there are ", y.labels.size(), " labels for ",
          truth.labels.size(), " nodes");
  if (truth.weights.empty()) {
    return graph_loss(loss, truth, y, [](int /*node*/) { return 1.0F; });
  }
  return graph_loss(loss, truth, y, [&](int node) { return truth.weights[node]; });
}

}  // namespace hades::detail
