// The time of a training step as the model gains dimensions that no example uses.
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/core/random.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/model/chain_crf.hpp>

#include "support/figure.hpp"

namespace step_time {

using namespace hades;

constexpr int labels = 12;
constexpr int used_features = 20'000;

/// Tokens of 20 features, a few of which hint at the label.
std::vector<ExampleOf<ChainCrf>> make_sequences() {
  Random random(1);
  std::vector<ExampleOf<ChainCrf>> examples(5000);
  for (auto& [x, truth, weight] : examples) {
    for (int position = 0; position < 15; ++position) {
      const int label = truth.emplace_back(random.below(labels));
      std::vector<SparseEntry> row(20);
      for (SparseEntry& entry : row) {
        const bool hints = random.below(5) == 0;
        entry.index = hints ? label + labels * random.below(50) : random.below(used_features);
      }
      x.sparse.add_row(row);
    }
  }
  return examples;
}

/// Times 20 passes from the first step on, so with everything done between passes but without
/// allocating the weights.
double step_seconds(Examples<ChainCrf> examples, int features, BcfwOptions options) {
  const ChainCrf problem({.labels = labels, .sparse_features = features});
  options.stop = {.gap = 0, .max_passes = 20};
  Progress first;
  Progress last;
  const auto watch = [&](const Progress& progress) {
    Progress& mark = first.passes == 0 ? first : last;
    mark.seconds = progress.seconds;
    mark.passes = progress.passes;
  };
  benchmark::DoNotOptimize(Bcfw{options}.train(problem, examples, watch).primal);
  return (last.seconds - first.seconds) / ((last.passes - first.passes) * examples.size());
}

void with_unused_weights(std::string_view step, const BcfwOptions& options) {
  const auto examples = make_sequences();
  bench::print_figure(concatenate(step, " with 2.4 million weights"),
                      step_seconds(examples, 10 * used_features, options), "a tenth of the weights",
                      step_seconds(examples, used_features, options));
}

const bool registered = bench::register_once("step", [] {
  with_unused_weights("A step", {});
  with_unused_weights("A textbook step", BcfwOptions{}.textbook());
});

}  // namespace step_time
