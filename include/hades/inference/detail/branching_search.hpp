// Depth-first branch and bound over TRW-S. Where the relaxation is not tight, it fixes an undecided
// node to its best label, later forbids that label, and resumes from the messages it has. That
// finds feasible labellings among hard constraints, and often proves the optimum of a small model.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class BranchingSearch {
 public:
  /// Improves the labelling and the bound of `result` in about `sweeps` sweeps, starting from
  /// TRW-S's `messages`.
  void improve(const PairwiseModel<Scalar>& model, std::span<const Scalar> messages, int sweeps,
               const Deadline& deadline, MapResult& result) {
    restricted_ = model;
    trws_.keep_beliefs();
    path_.clear();
    double bound = result.lower_bound;
    double least_closed = forbidden<double>;
    const int last_sweep = result.iterations + sweeps;
    while (result.iterations < last_sweep && !deadline.passed()) {
      const MapResult& relaxed = trws_.solve(restricted_, {sweeps_per_branch}, true, messages);
      messages = trws_.messages();
      bound = std::max(bound, relaxed.lower_bound);
      result.iterations += relaxed.iterations;
      if (relaxed.energy < result.energy) {
        const MapResult& polished = icm_.improve(model, relaxed.labels);
        result.offer(polished.labels, polished.energy);
      }
      const bool closed = relaxed.gap() == 0 || closes_gap<Scalar>(bound, result.energy);
      if (!closed && descend(bound)) {
        continue;
      }
      least_closed = std::min(least_closed, bound);
      if (!backtrack(model)) {
        bound = forbidden<double>;
        break;
      }
      bound = path_.back().bound;
    }
    for (const Branch& branch : path_) {
      bound = branch.excluded ? bound : std::min(bound, branch.bound);
    }
    result.raise_bound(std::min(bound, least_closed));
  }

 private:
  static constexpr int sweeps_per_branch = 8;

  struct Branch {
    int node = 0;
    int label = 0;
    double bound = 0;       ///< Holds for both sides.
    bool excluded = false;  ///< The second side, on which the label is forbidden.
  };

  /// Fixes the node whose two best beliefs are closest. False if no node has a choice left.
  bool descend(double bound) {
    std::optional<Branch> choice;
    Scalar closest = forbidden<Scalar>;
    for (int node = 0; node < restricted_.node_count(); ++node) {
      belief_.assign(trws_.belief(node).begin(), trws_.belief(node).end());
      const auto best = std::ranges::min_element(belief_);
      const Scalar least = std::exchange(*best, forbidden<Scalar>);
      const Scalar margin = std::min(std::ranges::min(belief_), largest_finite<Scalar>) - least;
      const bool free = (restricted_.unary(node).array() < forbidden<Scalar>).count() > 1;
      if (free && least < forbidden<Scalar> && margin < closest) {
        closest = margin;
        choice = Branch{node, static_cast<int>(best - belief_.begin()), bound};
      }
    }
    if (choice) {
      path_.push_back(*choice);
      impose(*choice);
    }
    return choice.has_value();
  }

  /// Turns to the deepest side not yet searched. False if there is none.
  bool backtrack(const PairwiseModel<Scalar>& model) {
    for (const Branch& branch : path_) {
      restricted_.unary(branch.node) = model.unary(branch.node);
    }
    while (!path_.empty() && path_.back().excluded) {
      path_.pop_back();
    }
    if (path_.empty()) {
      return false;
    }
    path_.back().excluded = true;
    for (const Branch& branch : path_) {
      impose(branch);
    }
    return true;
  }

  void impose(const Branch& branch) {
    auto unary = restricted_.unary(branch.node);
    for (int label = 0; label < unary.size(); ++label) {
      if ((label == branch.label) == branch.excluded) {
        unary[label] = forbidden<Scalar>;
      }
    }
  }

  PairwiseModel<Scalar> restricted_;
  std::vector<Branch> path_;
  MaxProduct<Scalar> trws_;
  Icm<Scalar> icm_;
  std::vector<Scalar> belief_;
};

}  // namespace hades::detail
