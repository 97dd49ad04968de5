// Trains on several threads, for ThreadSanitizer to watch. A race makes it exit with an error.
#include <hades/exec/threads.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/learn/online.hpp>

#include "learn/toy_problems.hpp"

int main() {
  using namespace hades;
  const Threads threads(4);
  const test::PathData data(48, {.nodes = 40, .extra_edges = 40, .void_share = 0.1});
  const auto choices = test::make_choices(300);
  const Result graphs =
      Bcfw({.stop = {.max_passes = 8}}, Adaptive{}, threads).train(data.crf, data.examples);
  const Result outputs = Bcfw({}, Adaptive{}, threads).train(test::ValuedChoice{}, choices);
  const Result planes = CuttingPlane({}, threads).train(test::Choice{}, choices);
  const Result steps = Subgradient({}, threads).train(test::Choice{}, choices);
  const Result likelihood =
      Lbfgs({.stop = {.max_passes = 3}}, threads).train(data.crf, data.examples);
  const bool trained = *graphs.dual > 0 && likelihood.primal > 0;
  return trained && *outputs.dual <= planes.primal && *planes.dual <= steps.primal ? 0 : 1;
}
