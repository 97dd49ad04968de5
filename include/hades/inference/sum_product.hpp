// Marginals and log Z by sequential sum-product belief propagation: exact on forests, and the
// Bethe approximation elsewhere.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/messages/log_sum.hpp>
#include <hades/inference/detail/messages/message_passer.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/marginal_solver.hpp>
#include <hades/inference/sweep_options.hpp>

namespace hades {

template <std::floating_point Value = double>
class SumProduct {
 public:
  using Scalar = Value;

  /// The tolerance applies to the largest change of a probability.
  static constexpr SweepOptions defaults{.max_sweeps = 1000, .damping = 0.3};

  SumProduct() = default;
  explicit SumProduct(SweepOptions options) : options_(options) { options.validate(); }

  const MarginalResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(options_.time_limit);
    graph_.build(model);
    passer_.semiring().forget_tables();
    iterate({}, deadline);
    return result_;
  }

  /// Strong couplings give several fixed points, and the one reached from uniform messages may lie
  /// in a minor mode. This also starts from a good labelling, and keeps the larger log Z.
  const MarginalResult& solve(const PairwiseModel<Scalar>& model, std::span<const int> labels) {
    const detail::Deadline deadline(options_.time_limit);
    model.validate_labels(labels);
    if (solve(model).kind == LogZKind::exact || deadline.passed()) {
      return result_;
    }
    std::swap(first_, result_);
    send_labels(labels);
    iterate(seed_, deadline);
    const bool better = result_.converged && (!first_.converged || result_.log_z > first_.log_z);
    return better ? result_ : first_;
  }

 private:
  /// The messages of a forward pass in which every node is sure of its label.
  void send_labels(std::span<const int> labels) {
    seed_.assign(graph_.message_size(), 0);
    for (int node = 0; node < std::ssize(labels); ++node) {
      for (const auto& arc : graph_.later(node)) {
        for (int label = 0; label < graph_.model().label_count(arc.neighbour); ++label) {
          seed_[arc.message + label] = arc.weight * graph_.outward(arc)(labels[node], label);
        }
      }
    }
  }

  void iterate(std::span<const Scalar> messages, const detail::Deadline& deadline) {
    passer_.start(graph_, {.damping = graph_.is_forest() ? 0 : options_.damping}, messages);
    result_.marginals.reset(graph_.model());
    result_.iterations = 0;
    bool exact = false;
    do {
      // From the leaves to the roots and back, which is all that a forest needs.
      result_.log_z = -pass(detail::PassDirection::backward);
      const bool infeasible = result_.log_z == -forbidden<double>;
      const double estimate = infeasible ? result_.log_z : -pass(detail::PassDirection::forward);
      result_.log_z = graph_.is_forest() ? result_.log_z : estimate;
      exact = graph_.is_forest() || estimate == -forbidden<double>;
      result_.converged = exact || (result_.iterations > 0 && change_ <= options_.tolerance);
    } while (++result_.iterations < options_.max_sweeps && !result_.converged &&
             !deadline.passed());
    result_.kind = exact ? LogZKind::exact : LogZKind::estimate;
  }

  /// Returns the free energy. A forward pass also records the marginals and their change.
  double pass(detail::PassDirection direction) {
    const auto record = [&](int node, const auto& belief) {
      if (direction == detail::PassDirection::forward) {
        change_ = std::max(change_, result_.marginals.set_from_energies(node, belief));
      }
    };
    change_ = 0;
    double free_energy = 0;
    detail::with_rows_among<2>(graph_.model(), scratch_, [&](const auto& rows) {
      free_energy = passer_.pass(rows, direction, record);
    });
    return free_energy;
  }

  SweepOptions options_ = defaults;
  detail::SweepGraph<Scalar> graph_;
  detail::MessagePasser<Scalar, detail::LogSum<Scalar>> passer_;
  detail::AlignedVector<Scalar> scratch_;
  double change_ = 0;
  std::vector<Scalar> seed_;
  MarginalResult result_;
  MarginalResult first_;
};

}  // namespace hades
