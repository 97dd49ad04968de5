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
#include <hades/inference/detail/messages/exponential.hpp>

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

  /// Makes every node sure of its label.
  template <class Scalar>
  void reset(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    reset(model);
    std::ranges::fill(values_, 0);
    for (int node = 0; node < node_count(); ++node) {
      (*this)[node][labels[node]] = 1;
    }
  }

  [[nodiscard]] int node_count() const { return static_cast<int>(starts_.size()) - 1; }

  std::span<double> operator[](int node) {
    return {values_.data() + starts_[node], values_.data() + starts_[node + 1]};
  }
  std::span<const double> operator[](int node) const {
    return {values_.data() + starts_[node], values_.data() + starts_[node + 1]};
  }

  /// Ties go to the lowest label.
  [[nodiscard]] std::vector<int> most_probable_labels() const {
    std::vector<int> labels(node_count());
    for (int node = 0; node < node_count(); ++node) {
      const std::span<const double> row = (*this)[node];
      labels[node] = static_cast<int>(std::ranges::max_element(row) - row.begin());
    }
    return labels;
  }

  /// Makes a node proportional to exp(-energies), an Eigen array whose padding is forbidden, unless
  /// all are forbidden. Returns the largest change of a probability.
  double set_from_energies(int node, const auto& energies) {
    const double least = energies.minCoeff();
    if (least == forbidden<double>) {
      return 0;
    }
    const std::span<double> row = (*this)[node];
    weights_.resize(energies.size());
    auto weights = VectorView<double>(weights_.data(), energies.size()).array();
    weights = detail::exp_or_zero(least - energies.template cast<double>());
    const double scale = 1 / weights.sum();
    double change = 0;
    for (std::size_t label = 0; label < row.size(); ++label) {
      change = std::max(change, std::abs(scale * weights_[label] - row[label]));
      row[label] = scale * weights_[label];
    }
    return change;
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<double> values_;
  detail::AlignedVector<double> weights_;
};

struct MarginalResult {
  Marginals marginals{};  ///< Always finite, and summing to 1 at each node.
  double log_z = 0;       ///< Natural logarithm. Minus infinity and exact: the model is infeasible.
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
