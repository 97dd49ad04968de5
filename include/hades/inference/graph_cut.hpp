// Models of two labels by minimum cut: exactly if they are submodular, and by QPBO otherwise.
// Needs Boost.Graph (the target hades::boost_graph).
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/cut/fusion.hpp>
#include <hades/inference/detail/merged_edges.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>

namespace hades {

/// Solves a binary model as far as roof duality does, with its bound, and leaves the remaining
/// nodes to ICM. A submodular model is solved in full, by one plain cut.
template <std::floating_point Value = float>
class Qpbo {
 public:
  using Scalar = Value;

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    prepare(model);
    return finish();
  }

  /// The labels of the last solve that are part of an optimum; `unlabelled` for the other nodes.
  [[nodiscard]] std::span<const int> persistent_labels() const { return persistent_; }

 protected:
  /// Returns a pair of nodes whose term is not submodular, if there is one.
  std::optional<Edge> prepare(const PairwiseModel<Scalar>& model) {
    labels_.assign(model.node_count(), 0);
    last_labels_.resize(model.node_count());
    for (int node = 0; node < model.node_count(); ++node) {
      require(model.label_count(node) <= 2, "a cut needs at most 2 labels a node, but node ", node,
              " has ", model.label_count(node));
      last_labels_[node] = model.label_count(node) - 1;
    }
    links_.build(model);
    fusion_.prepare(links_, labels_, last_labels_);
    return fusion_.repulsive_edge();
  }

  const MapResult& finish() {
    const PairwiseModel<Scalar>& model = links_.model();
    double bound = fusion_.solve();
    persistent_.resize(model.node_count());
    for (int node = 0; node < model.node_count(); ++node) {
      persistent_[node] = last_labels_[node] == 0 ? 0 : fusion_.choice(node);
      labels_[node] = std::max(persistent_[node], 0);
    }
    result_.clear();
    result_.iterations = 1;
    if (std::ranges::find(persistent_, unlabelled) == persistent_.end()) {
      result_.offer(labels_, model.energy(labels_));
      bound = result_.energy;
    } else {
      result_.absorb(icm_.improve(model, labels_));
    }
    result_.raise_bound(detail::after_cancellation<double>(bound, fusion_.magnitude()));
    return result_;
  }

 private:
  detail::MergedEdges<Scalar> links_;
  detail::Fusion<Scalar> fusion_;
  Icm<Scalar> icm_;
  std::vector<int> labels_;
  std::vector<int> last_labels_;
  std::vector<int> persistent_;
  MapResult result_;
};

/// The exact minimum of a binary model in which every pair of nodes has
/// E(0, 0) + E(1, 1) <= E(0, 1) + E(1, 0). Any other model is an error. Ties go to label 0.
template <std::floating_point Value = float>
class GraphCut : Qpbo<Value> {
 public:
  using Scalar = Value;

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    if (const std::optional<Edge> edge = this->prepare(model)) {
      fail("a graph cut needs a submodular model, but nodes ", edge->from, " and ", edge->to,
           " have E(0,0) + E(1,1) > E(0,1) + E(1,0); QPBO takes such models");
    }
    return this->finish();
  }
};

}  // namespace hades
