// What every form of BCFW must satisfy.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>

#include "learn/toy_problems.hpp"

namespace hades::test {

inline constexpr double search_error = 1e-6;

inline void check_brackets(const Result& result, double optimum, double gap) {
  CHECK(result.termination == Termination::gap_reached);
  CHECK(result.certified);
  CHECK(*result.dual <= optimum + search_error);
  CHECK(result.primal >= optimum - search_error);
  CHECK(*result.gap() <= gap * result.primal);
}

/// The sums of alpha * psi and of alpha * loss over all examples' corners, each by its share.
struct BlockSums {
  std::vector<double> features;
  double loss = 0;
};

/// Adds up the blocks of some sets from their corners, apart from the solver's running sums.
template <class Block, class Problem>
class BlockReader {
 public:
  BlockReader(const Problem& problem, const detail::ExampleSets& sets) : problem_(problem) {
    for (const auto& set : sets) {
      updates_.push_back(&dynamic_cast<const Set&>(*set).update);
    }
  }

  [[nodiscard]] BlockSums sums() const {
    BlockSums sums{.features = std::vector<double>(problem_.dimension())};
    for (const Update* update : updates_) {
      for (int position = 0; position < update->examples().size(); ++position) {
        const ExampleOf<Problem>& example = update->examples()[position];
        const double share = example.weight / update->examples().total;
        for (const auto& corner : update->block(position).corners()) {
          add_psi(example, corner, FeatureSink(sums.features).scaled(share * corner.alpha));
          sums.loss += share * corner.alpha * corner.loss;
        }
      }
    }
    return sums;
  }

 private:
  using Set = detail::ExampleSetOf<Problem, Adaptive, Serial, Block>;
  using Update = detail::BlockUpdate<Problem, Adaptive, Block>;

  void add_psi(const ExampleOf<Problem>& example, const auto& corner, FeatureSink out) const {
    if constexpr (std::same_as<Block, detail::FeatureBlock<OutputOf<Problem>>>) {
      out.add(corner.psi);
    } else {
      problem_.add_features(example.input, example.truth, out);
      problem_.add_features(example.input, corner.output, out.scaled(-1));
    }
  }

  const Problem& problem_;
  std::vector<const Update*> updates_;
};

/// Settles `options` as a solver would.
template <class Problem>
detail::Effort settle_for(const detail::TrainingSetOf<Problem, Serial>& data, BcfwOptions& options,
                          bool is_sharded) {
  detail::Circumstances given = detail::circumstances_of(data, options, Adaptive{});
  given.is_sharded = is_sharded;
  const std::vector lambdas{options.lambda};
  return detail::settle(data, options, lambdas, given, [](detail::RunDescription& /*run*/) {});
}

inline detail::Source next_source(detail::Source source, const detail::Effort& effort) {
  const auto next = detail::Source((source + 1) % effort.source_count());
  return effort.visit_price_of(next) > 0 ? next : next_source(next, effort);
}

/// Gives each source turn after turn, and checks each step against the blocks. A step ascends
/// b - stiffness/2 |w|^2, which is the dual itself without a proximal term, and moves w by the
/// change of the blocks. The reported dual is one that the blocks have really had.
void check_steps(auto& steps, const auto& blocks, const detail::TrainingSet& data,
                 const BcfwOptions& options, const detail::Effort& effort) {
  constexpr double rounding = 1e-9;
  auto source = detail::finest_level;
  BlockSums before = blocks.sums();
  detail::DualState state(data.dimension(), data.total(), options, {});
  const detail::DualPoint& point = state.point;
  const auto objective = [&] {
    return point.loss_term - point.stiffness / 2 * point.iterate.weights().squaredNorm();
  };
  double best_dual = 0;
  while (steps.passes() < options.stop.max_passes) {
    const double stiffness = point.stiffness;
    const double objective_before = objective();
    const Eigen::VectorXd weights_before = point.iterate.weights();
    const double moves_before = point.entries_stepped;
    const bool ends_turn = steps.step(source, state, options.stop.max_passes).has_value();
    source = ends_turn ? next_source(source, effort) : source;

    const BlockSums after = blocks.sums();
    const double curvature = view(after.features).squaredNorm() / options.lambda;
    CHECK(point.loss_term == doctest::Approx(after.loss).epsilon(rounding));
    // The proximal centre moves when the term starts and between passes, which clears the moves.
    const bool same_centre =
        !options.proximal || (point.stiffness == stiffness && point.entries_stepped > moves_before);
    if (same_centre) {
      const Eigen::VectorXd moved = (view(after.features) - view(before.features)) / stiffness;
      CHECK((point.iterate.weights() - weights_before - moved).norm() < rounding);
      CHECK(objective() >= objective_before - rounding);
    }
    // Moving mass to the truths scales all the blocks by a factor of at most 1.
    const double kept = curvature > after.loss ? after.loss / curvature : 1;
    best_dual = std::max(best_dual, kept * after.loss - kept * kept * curvature / 2);
    CHECK(state.dual() <= best_dual + rounding);
    before = after;
  }
  CHECK(state.dual() > best_dual / 2);
}

}  // namespace hades::test
