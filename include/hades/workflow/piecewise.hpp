// Piecewise training of a graph CRF: the unary terms alone, and then the pairwise terms beside
// them.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include <hades/learn/detail/stages.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/model/graph_crf.hpp>

namespace hades {

/// The first stage may use half of the passes and time. The result's primal is the likelihood
/// objective, whose optimum this does not seek, so there is no dual.
template <class Solver, Executor E = Serial>
[[nodiscard]] Result train_piecewise(const GraphCrf<Solver>& crf,
                                     std::span<const GraphExample> examples, LbfgsOptions options,
                                     const E& executor = {}, const Observer& observer = {}) {
  detail::Stages<> stages(
      "piecewise stages",
      options.checkpoint.with_settings({{"piecewise training", true}}, detail::Chooser::learner),
      detail::group_of(executor), crf.dimension());
  Result unary;
  const auto train_stage = [&](GraphCriterion criterion) {
    const auto watch = [&](Progress progress) {
      progress.passes += unary.passes;
      progress.seconds += unary.seconds;
      progress.dual = [] { return std::nullopt; };
      return observer(progress);
    };
    return stages.next([&](const Checkpoint& checkpoint) {
      options.checkpoint = checkpoint;
      return Lbfgs(options, executor).train(WithCriterion(crf, criterion), examples, watch);
    });
  };

  const Stopping stop = options.stop;
  options.stop.max_passes = std::floor(stop.max_passes / 2);
  options.stop.time_limit = stop.time_limit / 2;
  unary = train_stage(GraphCriterion::unary);
  Result result = unary;
  if (unary.termination != Termination::stop_requested &&
      unary.termination != Termination::not_finite) {
    options.stop.max_passes = std::max(0.0, stop.max_passes - unary.passes);
    options.stop.time_limit = std::max(stop.time_limit / 2, stop.time_limit - unary.seconds);
    options.start = unary.weights;
    options.frozen = crf.labels() * crf.layout().row_width();
    result = train_stage(GraphCriterion::likelihood);
    result.passes += unary.passes;
    result.seconds += unary.seconds;
  }
  result.dual.reset();
  result.certified = false;
  return result;
}

}  // namespace hades
