// The graph CRF's loss-augmented decoder, on every level of an example's hierarchy.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/training_graph.hpp>
#include <hades/inference/connectivity.hpp>
#include <hades/inference/detail/shortlist.hpp>
#include <hades/model/detail/graph/energy.hpp>
#include <hades/model/detail/graph/features.hpp>
#include <hades/model/detail/graph/local_search.hpp>
#include <hades/model/detail/graph/loss_terms.hpp>
#include <hades/model/detail/graph/reference_decoder.hpp>
#include <hades/model/detail/graph/visit_cost.hpp>
#include <hades/model/detail/graph/warm_start.hpp>

namespace hades::detail {

template <MapSolver Solver>
class GraphOracle {
 public:
  using Scalar = typename Solver::Scalar;
  using Memory = KeptMessages<Scalar>;
  static constexpr bool counts_multiply_adds = true;

  /// An oracle for `evaluation` decodes with the `ReferenceDecoder`.
  GraphOracle(const GraphLayout& layout, Solver solver, bool evaluation)
      : layout_(&layout),
        energy_(layout),
        loss_(layout.options().loss),
        solver_(std::move(solver)),
        evaluation_(evaluation) {}

  int bind(Weights w, const TrainingGraph& x, const GraphLabels& truth) {
    input_ = &x;
    warm_start_.reset();
    energy_.bind(w, x.graph().shared_features);
    loss_.bind(x, truth);
    choose_levels();
    return static_cast<int>(levels_.size());
  }

  int bind(Weights w, const TrainingGraph& x, const GraphLabels& truth, Memory& memory,
           int effort) {
    const int levels = bind(w, x, truth);
    warm_start_.emplace(memory, x.hierarchy().level_count(), effort);
    return levels;
  }

  double decode(int level, GraphLabels& y) {
    level_ = levels_[level];
    const double excess = solve(augmented_energy());
    expand(y);
    return is_finest() && !has_soft_potential() ? excess : unknown_excess;
  }

  void add_decoded_difference(FeatureSink out) const {
    GraphFeatures<>(*layout_, *input_, out).subtract_from_truth(level_, labels_);
  }

  /// A local search knows nothing of connectivity, so with such potentials `y` stays as it is.
  void improve(GraphLabels& y) {
    input_->validate_labelling(y.labels, layout_->labels());
    if (!is_constrained()) {
      local_search_.improve(*input_, energy_, loss_, y.labels);
      y.weights.clear();
    }
  }

  [[nodiscard]] double cost(int level) const {
    if (takes_shortlist(levels_[level])) {
      return visit_cost(*layout_, *input_, levels_[level],
                        {.labels = Shortlist<Scalar>::size, .sweeps = shortlist_sweeps});
    }
    const int sweeps = warm_start_ ? warm_start_->sweeps() : SweepOptions{}.max_sweeps;
    return visit_cost(*layout_, *input_, levels_[level], {layout_->labels(), sweeps});
  }

  /// Finding the cells and searching them take as long as two sweeps that read no tables. With
  /// connectivity the search gains nothing, and its price keeps the solver from it.
  [[nodiscard]] double improve_cost() const {
    if (is_constrained()) {
      return cost(static_cast<int>(levels_.size()) - 1);
    }
    const Hierarchy& hierarchy = input_->hierarchy();
    const int cells = usual_search_cells(hierarchy);
    const int level = level_within(hierarchy, cells);
    return visit_cost(*layout_, *input_, level, {.labels = 0, .sweeps = 2}) * std::max(1, cells) /
           std::max(1, hierarchy.group_count(level));
  }

 private:
  /// The shortlist changes from visit to visit, so these start cold. More hardly raise the hinge.
  static constexpr int shortlist_sweeps = 4;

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

  /// A warm visit to a coarse level is approximate anyway, so it may leave out most labels.
  [[nodiscard]] bool takes_shortlist(int level) const {
    constexpr int fewest_rivals = 2;  // Places that the true labels must leave to others.
    constexpr int places = Shortlist<Scalar>::size;
    const bool shares_tables = layout_->table_count() > 0 && layout_->options().edge_features == 0;
    return WarmMapSolver<Solver> && warm_start_ && !is_constrained() && shares_tables &&
           level < input_->hierarchy().finest() && layout_->labels() > places &&
           std::ssize(input_->present_labels()) + fewest_rivals <= places;
  }

  PairwiseModel<Scalar>& augmented_energy() {
    const auto& [graph, interior] = input_->level(level_);
    const std::span<const int> nodes = input_->labelled_nodes(level_);
    PairwiseModel<Scalar>& model = energy_.build(graph, interior, nodes);
    for (const int node : nodes) {
      loss_.add_to(model.unary(node), level_, node);
    }
    return model;
  }

  /// Sets `labels_` and returns how far their energy can be from the least.
  double solve(const PairwiseModel<Scalar>& model) {
    if (layout_->table_count() == 0 && !is_constrained()) {
      solve_each_node(model);
      return 0;
    }
    if (takes_shortlist(level_)) {
      solve_shortlist(model);
      return unknown_excess;
    }
    const MapResult& result = search(model);
    if (is_constrained() && is_finest()) {
      // A bound that the solver left open may ignore the potentials, and would never let the gap
      // close.
      return admit_truth(model, result) == 0 ? 0 : unknown_excess;
    }
    labels_ = result.labels;
    return result.gap();
  }

  void solve_each_node(const PairwiseModel<Scalar>& model) {
    labels_.assign(model.node_count(), 0);
    for (const int node : input_->labelled_nodes(level_)) {
      const auto energies = model.unary(node);
      labels_[node] =
          static_cast<int>(std::min_element(energies.begin(), energies.end()) - energies.begin());
    }
  }

  void solve_shortlist(const PairwiseModel<Scalar>& model) {
    if constexpr (WarmMapSolver<Solver>) {
      const PairwiseModel<Scalar>& restricted = shortlist_.narrow(model, input_->present_labels());
      cold_messages_.clear();
      labels_ = solver_.solve(restricted, cold_messages_, shortlist_sweeps).labels;
      shortlist_.restore(labels_);
    }
  }

  const MapResult& search(const PairwiseModel<Scalar>& model) {
    // On a frustrated model, the labels of one cold run of TRW-S are too poor to train with.
    const bool takes_reference = evaluation_ || (!warm_start_ && is_default_trws(solver_));
    if (takes_reference && is_finest() && !is_constrained()) {
      take_true_labels();
      return reference_.solve(model, labels_, solver_);
    }
    if constexpr (WarmMapSolver<Solver>) {
      if (warm_start_ && !evaluation_) {
        return solver_.solve(model, warm_start_->messages(level_), warm_start_->sweeps());
      }
    }
    return solver_.solve(model);
  }

  /// The truth is an output even if it breaks a potential, so it replaces a worse answer.
  double admit_truth(const PairwiseModel<Scalar>& model, const MapResult& result) {
    take_true_labels();
    const double energy = model.energy(labels_);
    if (energy < result.energy) {
      return std::max(0.0, energy - result.lower_bound);
    }
    labels_ = result.labels;
    return result.gap();
  }

  /// A void node has no energy, so any label will do for it.
  void take_true_labels() {
    labels_.assign(input_->truth().begin(), input_->truth().end());
    std::ranges::replace(labels_, void_label, 0);
  }

  /// Gives the atoms that are not void the labels of their supernodes.
  void expand(GraphLabels& y) {
    const std::span<const int> groups = input_->hierarchy().groups(level_);
    y.weights.clear();
    y.labels.assign(groups.size(), void_label);
    for (const int atom : input_->labelled_nodes(input_->hierarchy().finest())) {
      y.labels[atom] = labels_[groups[atom]];
    }
    if (is_finest()) {
      labels_ = y.labels;  // The graph itself, unlike a surrogate, has features on its void nodes.
    }
  }

  const GraphLayout* layout_;
  GraphEnergy<Scalar> energy_;
  LossTerms loss_;
  Solver solver_;
  bool evaluation_;
  ReferenceDecoder<Scalar> reference_;
  LocalSearch<Scalar> local_search_;
  Shortlist<Scalar> shortlist_;
  std::vector<Scalar> cold_messages_;

  const TrainingGraph* input_ = nullptr;
  std::optional<WarmStart<Scalar>> warm_start_;
  std::vector<int> levels_;  ///< The levels of the hierarchy that are offered to the learner.
  int level_ = 0;            ///< Of the hierarchy.
  std::vector<int> labels_;  ///< Of the supernodes of `level_`.
};

}  // namespace hades::detail
