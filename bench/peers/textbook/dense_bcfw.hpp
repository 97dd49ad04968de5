// The baseline: BCFW as Lacoste-Julien et al. (2013) state it, with a dense vector per example,
// weighted averaging and a permuted order. It uses hades's oracle and Eigen's vector instructions.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/learn/detail/monitor.hpp>

#include "support/race.hpp"

namespace hades::bench {

template <StructuredProblem P>
Runner dense_bcfw_runner(const P& problem, Examples<P> examples, double lambda) {
  return [&problem, examples, lambda](std::uint64_t seed, const Observer& observer) {
    const auto count = static_cast<int>(examples.size());
    detail::Monitor monitor({.gap = 0}, observer);
    Matrix<double> blocks(count, problem.dimension());
    std::vector<double> block_losses(count);
    std::vector<double> w(problem.dimension());
    std::vector<double> average(w.size());
    std::vector<double> direction(w.size());
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    Random random(seed);
    auto oracle = make_oracle(problem);
    OutputOf<P> y;
    monitor.progress.weights = [&] { return average; };

    for (long step = 0; monitor.running(); monitor.advance(static_cast<double>(++step) / count)) {
      if (step % count == 0) {
        random.shuffle(order);
      }
      const int index = order[step % count];
      const auto& [x, truth, weight] = examples[index];
      oracle.decode(oracle.bind(w, x, truth) - 1, y);
      view(direction) = -blocks.row(index);
      add_feature_difference(problem, x, truth, y,
                             FeatureSink(direction).scaled(1 / (lambda * count)));
      const double loss_change = problem.loss(truth, y) / count - block_losses[index];
      const double gap = loss_change - lambda * view(direction).dot(view(w));
      const double gamma = detail::LineSearch(gap, lambda * view(direction).squaredNorm(), 1).step;
      blocks.row(index) += gamma * view(direction);
      block_losses[index] += gamma * loss_change;
      view(w) += gamma * view(direction);
      view(average) += 2.0 / (step + 2) * (view(w) - view(average));
    }
  };
}

}  // namespace hades::bench
