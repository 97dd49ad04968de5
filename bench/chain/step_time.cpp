// The time of a training step as the model gains dimensions that no example uses.
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/core/random.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/model/chain_crf.hpp>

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
/// allocating the weights. The argument multiplies the dimension.
void chain_step(benchmark::State& state, const BcfwOptions& base) {
  static const auto examples = make_sequences();
  const ChainCrf problem(
      {.labels = labels, .sparse_features = used_features * static_cast<int>(state.range(0))});
  BcfwOptions options = base;
  options.stop = {.gap = 0, .max_passes = 20};
  for ([[maybe_unused]] const auto iteration : state) {
    Progress first;
    Progress last;
    const auto watch = [&](const Progress& progress) {
      Progress& mark = first.passes == 0 ? first : last;
      mark.seconds = progress.seconds;
      mark.passes = progress.passes;
    };
    benchmark::DoNotOptimize(Bcfw{options}.train(problem, examples, watch).primal);
    const double steps = (last.passes - first.passes) * examples.size();
    state.SetIterationTime((last.seconds - first.seconds) / steps);
  }
  state.counters["weights"] = problem.dimension();
}

void once_and_ten_times(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(1)->Arg(10)->UseManualTime()->Iterations(3)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(chain_step, default_solver, BcfwOptions{})->Apply(once_and_ten_times);
BENCHMARK_CAPTURE(chain_step, textbook, BcfwOptions{}.textbook())->Apply(once_and_ten_times);

}  // namespace step_time
