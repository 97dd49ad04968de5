// The default minimiser, which picks methods by the model's structure and stops as soon as one
// proves its answer. Needs Boost.Graph (the target hades::boost_graph).
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include <hades/core/random.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/detail/branching_search.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>

namespace hades {

struct AutoOptions {
  /// What each stage may spend, in table entries visited. It is counted, so the answer does not
  /// depend on the machine; the default is about a second.
  double work = 1e9;
  double time_limit = no_time_limit;  ///< In seconds, for all stages together.
};

/// Forests are solved by dynamic programming and submodular binary models by a cut. Others go
/// through QPBO if binary, TRW-S, damped belief propagation, expansion moves and, while the work
/// lasts, branch and bound and then fusion with perturbed answers.
template <std::floating_point Value = float>
class AutoSolver {
 public:
  using Scalar = Value;

  AutoSolver() = default;
  explicit AutoSolver(AutoOptions options) : options_(options) {}

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    const detail::Deadline deadline(options_.time_limit);
    result_.clear();
    if (model.max_label_count() <= 2) {
      result_.absorb(qpbo_.solve(model));
      if (solved()) {
        return result_;
      }
    }
    const int affordable = affordable_sweeps(model);
    const int sweeps = std::clamp(affordable, least_sweeps, most_sweeps);
    // Under a time limit each stage leaves time to the next, which often labels far better.
    const SweepOptions trws{
        .max_sweeps = sweeps, .tolerance = 1e-10, .time_limit = deadline.seconds_left() / 2};
    result_.absorb(passing_.solve(model, trws, true));
    if (!solved() && !deadline.passed()) {
      search_locally(model, sweeps / 4, deadline);
    }
    if (!solved() && affordable >= least_sweeps) {
      // Until a labelling is feasible only branching can help, and it may take all the time.
      const double share = std::isinf(result_.gap()) ? 1 : 0.5;
      branching_.improve(model, passing_.messages(), affordable,
                         detail::Deadline(share * deadline.seconds_left()), result_);
      fuse_perturbed(model, affordable, deadline);
    }
    return result_;
  }

 private:
  static constexpr int least_sweeps = 40;
  static constexpr int most_sweeps = 1000;

  [[nodiscard]] bool solved() const {
    return detail::closes_gap<Scalar>(result_.lower_bound, result_.energy);
  }

  [[nodiscard]] int affordable_sweeps(const PairwiseModel<Scalar>& model) const {
    constexpr double overhead = 100;  // Of a node or an edge, whatever its labels.
    double work = overhead * (1.0 + model.node_count() + model.edge_count());
    for (const auto [from, to] : model.topology().edges()) {
      work += 1.0 * model.label_count(from) * model.label_count(to);
    }
    return static_cast<int>(std::clamp(options_.work / work, 0.0, 1e9));
  }

  /// Fuses in the labelling of damped belief propagation, then expands and polishes.
  void search_locally(const PairwiseModel<Scalar>& model, int sweeps,
                      const detail::Deadline& deadline) {
    BeliefPropagation<Scalar> propagation(
        {.max_sweeps = sweeps, .damping = 0.5, .time_limit = 0.75 * deadline.seconds_left()});
    const MapResult& rival = propagation.solve(model);
    AlphaExpansion<Scalar> expansion({.max_rounds = 3, .time_limit = deadline.seconds_left()});
    result_.absorb(expansion.fuse(model, result_.labels, rival.labels));
    result_.absorb(rival);
    result_.absorb(expansion.improve(model, result_.labels));
    result_.absorb(
        Icm<Scalar>({.time_limit = deadline.seconds_left()}).improve(model, result_.labels));
  }

  /// Fuses in what belief propagation finds near the best labelling under seeded noise. Two good
  /// labellings differ in small patches, and fusion keeps the better side of each.
  void fuse_perturbed(const PairwiseModel<Scalar>& model, int sweeps,
                      const detail::Deadline& deadline) {
    constexpr int sweeps_per_proposal = 10;
    constexpr double most_noise = 6;  // In units of the gap per node.
    constexpr double loyalty = 0.3;   // The bonus of the present label, as a share of the noise.
    PairwiseModel<Scalar> noisy = model;
    BeliefPropagation<Scalar> propagation({.max_sweeps = sweeps_per_proposal, .damping = 0.5});
    AlphaExpansion<Scalar> expansion;
    Icm<Scalar> icm;
    Random random;
    // Polishing and fusing a proposal take about as long as finding it.
    for (int proposals = sweeps / (2 * sweeps_per_proposal); proposals > 0; --proposals) {
      if (solved() || deadline.passed() || std::isinf(result_.gap())) {
        return;
      }
      const double noise = most_noise * random.uniform() * result_.gap() / model.node_count();
      for (int node = 0; node < model.node_count(); ++node) {
        for (int label = 0; label < model.label_count(node); ++label) {
          const double shift =
              random.uniform(-1, 1) - (label == result_.labels[node] ? loyalty : 0);
          noisy.unary(node)[label] =
              std::max(model.unary(node)[label] + static_cast<Scalar>(noise * shift),
                       detail::lowest_energy<Scalar>);
        }
      }
      const MapResult& proposal = icm.improve(model, propagation.solve(noisy).labels);
      result_.absorb(expansion.fuse(model, result_.labels, proposal.labels));
      result_.absorb(proposal);
    }
  }

  AutoOptions options_;
  Qpbo<Scalar> qpbo_;
  detail::MaxProduct<Scalar> passing_;
  detail::BranchingSearch<Scalar> branching_;
  MapResult result_;
};

}  // namespace hades
