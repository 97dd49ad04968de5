// What every method for the marginals of p(y) = exp(-E(y)) / Z offers, and what it returns.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <hades/graph/pairwise_model.hpp>

namespace hades {

/// How a reported log Z stands to the true one.
enum class LogZKind { exact, lower_bound, estimate };

[[nodiscard]] constexpr std::string_view name_of(LogZKind kind) {
  if (kind == LogZKind::exact) {
    return "exact";
  }
  return kind == LogZKind::lower_bound ? "lower bound" : "estimate";
}

/// A probability for each label of each node.
class Marginals {
 public:
  /// Makes every node uniform over its labels.
  template <class Scalar>
  void reset(const PairwiseModel<Scalar>& model) {
    starts_.assign(1, 0);
    values_.clear();
    for (int node = 0; node < model.node_count(); ++node) {
      values_.insert(values_.end(), model.label_count(node), 1.0 / model.label_count(node));
      starts_.push_back(values_.size());
    }
  }

  [[nodiscard]] int node_count() const { return static_cast<int>(starts_.size()) - 1; }

  std::span<double> operator[](int node) {
    return {values_.data() + starts_[node], values_.data() + starts_[node + 1]};
  }
  std::span<const double> operator[](int node) const {
    return {values_.data() + starts_[node], values_.data() + starts_[node + 1]};
  }

  /// Makes a node proportional to exp(-energies), unless all are forbidden. Returns the largest
  /// change of a probability.
  double set_from_energies(int node, const auto& energies) {
    const std::span<double> probabilities = (*this)[node];
    const double least = energies.minCoeff();
    if (least == forbidden<double>) {
      return 0;
    }
    weights_.resize(probabilities.size());
    double sum = 0;
    for (int label = 0; label < std::ssize(weights_); ++label) {
      sum += weights_[label] = std::exp(least - energies[label]);
    }
    double change = 0;
    for (int label = 0; label < std::ssize(weights_); ++label) {
      change = std::max(change, std::abs(weights_[label] / sum - probabilities[label]));
      probabilities[label] = weights_[label] / sum;
    }
    return change;
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<double> values_;
  std::vector<double> weights_;
};

struct MarginalResult {
  Marginals marginals;  ///< Always finite, and summing to 1 at each node.
  double log_z = 0;     ///< Natural logarithm. Minus infinity and exact: the model is infeasible.
  LogZKind kind = LogZKind::estimate;
  bool converged = false;
  int iterations = 0;
};

/// A reusable workspace: its answer, valid until its next call, never depends on earlier calls.
template <class Solver>
concept MarginalSolver =
    std::copyable<Solver> &&
    requires(Solver& solver, const PairwiseModel<typename Solver::Scalar>& model) {
      { solver.solve(model) } -> std::same_as<const MarginalResult&>;
    };

}  // namespace hades
