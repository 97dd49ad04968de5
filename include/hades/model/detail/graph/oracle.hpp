// The graph CRF's loss-augmented decoder, on every level of an example's hierarchy.
#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <span>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/graph/training_graph.hpp>
#include <hades/inference/connectivity.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/model/detail/graph/energy.hpp>

namespace hades::detail {

/// Calls visit(node, cost) with the cost of mislabelling each node that is not void. The loss and
/// the oracle both come from it.
inline void for_each_node_cost(const HammingLoss& loss, const GraphLabels& truth,
                               std::invocable<int, double> auto&& visit) {
  const auto weight = [&](int node) { return truth.weights.empty() ? 1.0 : truth.weights[node]; };
  double total = 0;
  for (int node = 0; loss.normalized && node < std::ssize(truth.labels); ++node) {
    total += truth.labels[node] == void_label ? 0 : weight(node);
  }
  const double scale = total > 0 ? 1 / total : 1;
  for (int node = 0; node < std::ssize(truth.labels); ++node) {
    if (truth.labels[node] != void_label) {
      visit(node, scale * weight(node) * loss.cost(truth.labels[node], 1));
    }
  }
}

template <MapSolver Solver>
class GraphOracle {
 public:
  using Scalar = typename Solver::Scalar;
  static constexpr bool counts_multiply_adds = true;

  /// An example's messages on each level, from its last visit.
  struct Memory {
    std::vector<std::vector<Scalar>> messages;
    int visits = 0;

    void visit_state(Archive& archive) {
      archive(messages);
      archive.counter(visits);
    }
  };

  /// An oracle for `evaluation` returns what 20 sweeps of belief propagation find, unless `solver`
  /// is exact, so that a weak solver cannot make the primal look small. Its bound is the solver's.
  GraphOracle(const GraphLayout& layout, Solver solver, bool evaluation)
      : layout_(&layout), energy_(layout), solver_(std::move(solver)), evaluation_(evaluation) {}

  int bind(Weights w, const TrainingGraph& x, const GraphLabels& truth) {
    input_ = &x;
    truth_ = &truth;
    memory_ = nullptr;
    energy_.bind(w, x.graph().shared_features);
    choose_levels();
    return static_cast<int>(levels_.size());
  }

  /// Messages that are only ever resumed stay at one fixed point, and training then never meets the
  /// labellings that a cold start finds. So every third visit starts cold.
  int bind(Weights w, const TrainingGraph& x, const GraphLabels& truth, Memory& memory,
           int effort) {
    const int levels = bind(w, x, truth);
    memory.messages.resize(x.hierarchy().level_count());
    memory_ = &memory;
    const bool restarts = memory.visits++ % 3 == 0;
    if (restarts) {
      std::ranges::for_each(memory.messages, [](auto& messages) { messages.clear(); });
    }
    warm_sweeps_ =
        restarts ? std::min(2 << std::min(effort, 4), SweepOptions{}.max_sweeps) : 1 + effort / 2;
    return levels;
  }

  double decode(int level, GraphLabels& y) {
    level_ = levels_[level];
    const double excess = solve(augmented_energy());
    const std::span<const int> groups = input_->hierarchy().groups(level_);
    y.weights.clear();
    y.labels.resize(groups.size());
    for (std::size_t atom = 0; atom < groups.size(); ++atom) {
      y.labels[atom] = truth_->labels[atom] == void_label ? void_label : labels_[groups[atom]];
    }
    output_ = &y;
    return is_finest() && !has_soft_potential() ? excess : unknown_excess;
  }

  void add_decoded_difference(FeatureSink out) const {
    const std::vector<float>& shared = input_->graph().shared_features;
    if (is_finest()) {
      layout_->add_difference(input_->level(level_), shared, truth_->labels, output_->labels, out);
    } else {
      layout_->add_difference(input_->by_truth(), shared, input_->true_labels(), {}, out);
      layout_->add_difference(input_->level(level_), shared, labels_, {}, out.scaled(-1));
    }
  }

  /// In multiply-adds of the unary scores. The other factors are measured against those.
  [[nodiscard]] double cost(int level) const {
    constexpr double per_weight = 150;
    constexpr double per_table_entry = 3;
    const Topology& topology = input_->level(levels_[level]).graph.topology;
    const double labels = layout_->labels();
    const double sweeps = 1 + (memory_ != nullptr ? warm_sweeps_ : SweepOptions{}.max_sweeps);
    const double messages = layout_->table_count() > 0 ? 2 * sweeps * topology.edge_count() : 0;
    const double unaries =
        topology.node_count() * (labels + 16) * (layout_->options().node_features + 32);
    return per_weight * layout_->dimension() + unaries +
           per_table_entry * messages * (labels * labels + 200);
  }

 private:
  /// With connectivity potentials, no other solver may stand in for this one.
  [[nodiscard]] bool is_constrained() const { return !potentials_of(solver_).empty(); }

  /// Its penalty is no part of the score, so the solver's bound says nothing about the hinge.
  [[nodiscard]] bool has_soft_potential() const {
    return !std::ranges::all_of(potentials_of(solver_), &Connectivity::is_hard);
  }

  /// Connectivity carries over only to levels whose supernodes are connected, and a border, which
  /// names atoms, to no coarse level.
  void choose_levels() {
    const auto has_border = [](const Connectivity& potential) {
      return potential.border.has_value();
    };
    if (std::ranges::any_of(potentials_of(solver_), has_border)) {
      levels_.assign(1, input_->hierarchy().finest());
    } else if (is_constrained()) {
      levels_.assign(input_->connected_levels().begin(), input_->connected_levels().end());
    } else {
      levels_.resize(input_->hierarchy().level_count());
      std::iota(levels_.begin(), levels_.end(), 0);
    }
  }

  [[nodiscard]] bool is_finest() const { return level_ == input_->hierarchy().finest(); }

  /// Up to a constant, a supernode's loss for a label is minus the cost of its atoms that have it.
  PairwiseModel<Scalar>& augmented_energy() {
    const auto& [graph, interior] = input_->level(level_);
    PairwiseModel<Scalar>& model = energy_.build(graph, interior, input_->labelled_nodes(level_));
    const std::span<const int> groups = input_->hierarchy().groups(level_);
    for_each_node_cost(layout_->options().loss, *truth_, [&](int atom, double cost) {
      model.unary(groups[atom])[truth_->labels[atom]] += static_cast<Scalar>(cost);
    });
    return model;
  }

  /// Sets `labels_` and returns how far their energy can be from the least.
  double solve(const PairwiseModel<Scalar>& model) {
    if (layout_->table_count() == 0 && !is_constrained()) {
      labels_.assign(model.node_count(), 0);
      for (const int node : input_->labelled_nodes(level_)) {
        const auto energies = model.unary(node);
        labels_[node] =
            static_cast<int>(std::min_element(energies.begin(), energies.end()) - energies.begin());
      }
      return 0;
    }
    const MapResult& result = evaluation_ ? evaluate(model) : search(model);
    if (is_constrained() && is_finest()) {
      // A bound that the solver left open may ignore the potentials, and would never let the gap
      // close.
      return admit_truth(model, result) == 0 ? 0 : unknown_excess;
    }
    labels_ = result.labels;
    return result.gap();
  }

  /// The truth is an output even if it breaks a potential, so it replaces a worse answer.
  double admit_truth(const PairwiseModel<Scalar>& model, const MapResult& result) {
    labels_ = truth_->labels;
    std::ranges::replace(labels_, void_label, 0);
    const double energy = model.energy(labels_);
    if (energy < result.energy) {
      return std::max(0.0, energy - result.lower_bound);
    }
    labels_ = result.labels;
    return result.gap();
  }

  const MapResult& search(const PairwiseModel<Scalar>& model) {
    if constexpr (WarmMapSolver<Solver>) {
      if (memory_ != nullptr) {
        return solver_.solve(model, memory_->messages[level_], warm_sweeps_);
      }
    }
    return solver_.solve(model);
  }

  const MapResult& evaluate(const PairwiseModel<Scalar>& model) {
    if (!is_constrained() && !may_prove_bounds(solver_)) {
      return reference_.solve(model);
    }
    const MapResult& own = solver_.solve(model);
    if (is_constrained() || own.gap() == 0) {
      return own;
    }
    evaluated_ = reference_.solve(model);
    evaluated_.raise_bound(own.lower_bound);
    return evaluated_;
  }

  const GraphLayout* layout_;
  GraphEnergy<Scalar> energy_;
  Solver solver_;
  bool evaluation_;
  BeliefPropagation<Scalar> reference_;
  MapResult evaluated_;

  const TrainingGraph* input_ = nullptr;
  const GraphLabels* truth_ = nullptr;
  const GraphLabels* output_ = nullptr;
  Memory* memory_ = nullptr;
  int warm_sweeps_ = 0;
  std::vector<int> levels_;  ///< The levels of the hierarchy that are offered to the learner.
  int level_ = 0;            ///< Of the hierarchy.
  std::vector<int> labels_;  ///< Of the supernodes of `level_`.
};

}  // namespace hades::detail
