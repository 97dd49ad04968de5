// Moves working sets into the blocks before a run, and out of them after it.
#pragma once

#include <algorithm>
#include <vector>

#include <hades/learn/detail/bcfw/dealing.hpp>
#include <hades/learn/working_sets.hpp>

namespace hades::detail {

/// Whether outputs that were found beside `truth` can still be outputs for the input `x`.
template <StructuredProblem P>
[[nodiscard]] bool still_fits(const P& problem, const InputOf<P>& x, const OutputOf<P>& truth) {
  if constexpr (HasConstValidate<P>) {
    try {
      problem.validate(x, truth);
    } catch (const Error&) {
      return false;
    }
  }
  return true;
}

/// Gives one example's fresh block the entries, with the part `kept` of their mass.
template <StructuredProblem P, class Block>
void fill_block(Block& block, const std::vector<typename WorkingSets<P>::Entry>& entries,
                double kept, double share, Searcher<P, Block>& searcher, DualPoint& point) {
  block.compute_hinges(searcher.decoder);
  for (const auto& [output, mass] : entries) {
    require(mass >= 0, "an output of its working set has the mass ", mass);
    const double alpha = std::min(kept * mass, block.corners().front().alpha);
    searcher.decoder.put(output);
    searcher.assess(block);
    point.iterate.add(block.psi_of(searcher.decoder, searcher.latest),
                      alpha * share / point.lambda);
    point.loss_term += alpha * share * searcher.latest.loss;
    block.corners().front().alpha -= alpha;
    block.admit(searcher.latest).alpha += alpha;
  }
}

/// An output adds mass / (lambda M) times its psi to the weights, so where lambda M has fallen,
/// some of the mass stays on the truth.
template <StructuredProblem P, Schedule S, Executor E, class Block>
void take_over(const WorkingSets<P>& earlier, ExampleSetOf<P, S, E, Block>& set, DualPoint& point) {
  const int count = static_cast<int>(std::min<std::size_t>(set.size(), earlier.sets.size()));
  const double kept =
      std::min(1.0, point.lambda * set.size() / (earlier.lambda * earlier.sets.size()));
  Searcher<P, Block>& searcher = set.first_searcher();
  for (int position = 0; position < count; ++position) {
    const ExampleOf<P>& example = set.update.examples()[position];
    const auto& [truth, entries] = earlier.sets[position];
    if (still_fits(*searcher.decoder.problem, example.input, truth)) {
      for_example(position, [&] {
        searcher.decoder.bind(earlier.weights, example);
        fill_block<P>(set.update.block(position), entries, kept, set.update.share_of(position),
                      searcher, point);
      });
    }
  }
}

template <StructuredProblem P, Schedule S, Executor E, class Block>
[[nodiscard]] WorkingSets<P> hand_over(const ExampleSetOf<P, S, E, Block>& set,
                                       const std::vector<double>& weights, double lambda) {
  WorkingSets<P> kept{.weights = weights, .lambda = lambda};
  for (int position = 0; position < set.size(); ++position) {
    auto& [truth, entries] = kept.sets.emplace_back();
    truth = set.update.examples()[position].truth;
    for (const auto& corner : set.update.block(position).corners()) {
      entries.push_back({corner.output, corner.alpha});
    }
  }
  return kept;
}

}  // namespace hades::detail
