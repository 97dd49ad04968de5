// Naive mean field: the product distribution q that locally maximises entropy(q) - E_q[energy],
// found one node at a time. That value is a lower bound on log Z for every q.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/marginal_solver.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/sweep_options.hpp>

namespace hades {

template <std::floating_point Value = double>
class MeanField {
 public:
  using Scalar = Value;

  /// The tolerance applies to the largest change of a probability. Damping plays no part.
  static constexpr SweepOptions defaults{.max_sweeps = 1000};

  MeanField() = default;
  explicit MeanField(SweepOptions options)
      : options_(options), decoder_({.time_limit = options.time_limit / 2}) {
    options.validate();
  }

  /// As below, with the labelling that belief propagation finds.
  const MarginalResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(options_.time_limit);
    return climb_twice(model, decoder_.solve(model).labels, deadline);
  }

  /// Climbs from the uniform distribution and from the point mass on `labels`, and keeps the
  /// better end. The bound is therefore at least -E(labels), and finite if they are feasible.
  const MarginalResult& solve(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    return climb_twice(model, labels, detail::Deadline(options_.time_limit));
  }

 private:
  using Arcs = typename detail::SweepGraph<Scalar>::Arcs;

  const MarginalResult& climb_twice(const PairwiseModel<Scalar>& model, std::span<const int> labels,
                                    const detail::Deadline& deadline) {
    graph_.build(model);
    model.validate_labels(labels);
    best_.marginals.reset(model, labels);
    climb(best_, deadline);
    if (deadline.passed()) {
      return best_;
    }
    rival_.marginals.reset(model);
    climb(rival_, deadline);
    if (rival_.log_z > best_.log_z) {
      std::swap(best_, rival_);
    }
    return best_;
  }

  void climb(MarginalResult& state, const detail::Deadline& deadline) {
    Marginals& q = state.marginals;
    state.iterations = 0;
    do {
      double change = 0;
      for (int node = 0; node < q.node_count(); ++node) {
        expect_energies(q, node, graph_.arcs(node));
        change = std::max(change, q.set_from_energies(node, view(field_).array()));
      }
      state.converged = change <= options_.tolerance;
    } while (++state.iterations < options_.max_sweeps && !state.converged && !deadline.passed());
    state.log_z = bound(q);
    state.kind = LogZKind::lower_bound;
  }

  double bound(const Marginals& q) {
    double sum = 0;
    for (int node = 0; node < q.node_count(); ++node) {
      expect_energies(q, node, graph_.later(node));
      for (int label = 0; label < std::ssize(q[node]); ++label) {
        if (const double probability = q[node][label]; probability > 0) {
          sum -= probability * (field_[label] + std::log(probability));
        }
      }
    }
    return sum;
  }

  /// Sets `field_` to the node's padded unary plus the expected terms of `arcs`.
  void expect_energies(const Marginals& q, int node, Arcs arcs) {
    const Scalar* const unary = graph_.model().padded_unary(node);
    field_.assign(unary, unary + detail::padded_width(graph_.model().label_count(node)));
    for (const auto& arc : arcs) {
      const std::span<const double> other = q[arc.neighbour];
      const TableView<Scalar> table = graph_.inward(arc);
      if (table.is_dense()) {
        add_dense(other, arc.weight, table);
      } else if (table.cap <= 1 && other.size() == q[node].size()) {
        add_potts(other, double{arc.weight} * table.cap);
      } else {
        add_truncated_linear(other, arc.weight, table.cap);
      }
    }
  }

  void add_dense(std::span<const double> other, double weight, TableView<Scalar> table) {
    for (int label = 0; label < std::ssize(other); ++label) {
      // An impossible label adds nothing, even where its entries are forbidden.
      if (const double probability = other[label]; probability > 0) {
        const Scalar* const row = table.row(label);
        for (std::size_t column = 0; column < field_.size(); ++column) {
          field_[column] += probability * (weight * row[column]);
        }
      }
    }
  }

  void add_potts(std::span<const double> other, double cost) {
    for (std::size_t label = 0; label < other.size(); ++label) {
      field_[label] += cost * (1 - other[label]);
    }
  }

  /// From one label to the next, min(|a - b|, cap) rises for the labels a within `cap` behind and
  /// falls for those within `cap` ahead, so the expectation follows from cumulative sums.
  void add_truncated_linear(std::span<const double> other, double weight, double cap) {
    const int count = static_cast<int>(other.size());
    cap = std::min<double>(cap, std::max<std::size_t>(count, field_.size()));
    double expected = 0;
    cumulative_.assign(1, 0);
    for (int label = 0; label < count; ++label) {
      expected += other[label] * std::min<double>(label, cap);
      cumulative_.push_back(cumulative_.back() + other[label]);
    }
    const auto below = [&](int label) { return cumulative_[std::clamp(label, 0, count)]; };
    const int whole = static_cast<int>(cap);
    const auto slope = [&](int next, int reach) {
      return 2 * below(next) - below(next - reach) - below(next + reach);
    };
    for (int label = 0; label < std::ssize(field_); ++label) {
      field_[label] += weight * expected;
      expected += std::lerp(slope(label + 1, whole), slope(label + 1, whole + 1), cap - whole);
    }
  }

  SweepOptions options_ = defaults;
  BeliefPropagation<Scalar> decoder_;
  detail::SweepGraph<Scalar> graph_;
  std::vector<double> field_;
  std::vector<double> cumulative_;
  MarginalResult best_;
  MarginalResult rival_;
};

}  // namespace hades
