// Tagging speed on the CRFsuite files in $HADES_TAGGING_DIR. peers/crfsuite/tagging.py writes them,
// runs these benchmarks and sets CRFsuite's tagger beside them.
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/text/model.hpp>

namespace tagging {

using namespace hades;

struct Setup {
  ChainModel model;
  std::vector<AttributeSequence> sentences{};
  std::vector<Sequence> numbered{};
  std::int64_t tokens = 0;
};

Setup prepare(const std::filesystem::path& folder) {
  const auto data = read_chain_data({folder / "train.crfsuite"}, {.bias = false});
  const Bcfw solver{{.lambda = 1e-3, .stop = {.max_passes = 3}}};
  Result result = solver.train(data.problem, data.examples);
  Setup setup{ChainModel(data, std::move(result.weights))};
  read_crfsuite(TextReader(folder / "test.crfsuite"), [&](const AttributeSequence& sentence) {
    setup.sentences.push_back(sentence);
    setup.numbered.push_back(setup.model.encode(sentence));
    setup.tokens += sentence.length();
  });
  return setup;
}

using Tagger = std::vector<int> (*)(const Setup&, std::size_t sentence);

void tag_all(benchmark::State& state, Tagger tag) {
  const char* const folder = std::getenv("HADES_TAGGING_DIR");
  if (folder == nullptr) {
    state.SkipWithError("run this through bench/peers/crfsuite/tagging.py");
    return;
  }
  static const Setup setup = prepare(folder);
  for ([[maybe_unused]] const auto iteration : state) {
    for (std::size_t sentence = 0; sentence < setup.sentences.size(); ++sentence) {
      std::vector<std::string> names;
      for (const int label : tag(setup, sentence)) {
        names.emplace_back(setup.model.vocabulary().labels.name(label));
      }
      benchmark::DoNotOptimize(names.data());
    }
  }
  state.SetItemsProcessed(state.iterations() * setup.tokens);
  state.counters["weights"] = setup.model.problem().dimension();
}

/// The same work as CRFsuite's tagger, which also looks up each attribute's name.
void tag_from_names(benchmark::State& state) {
  tag_all(state, [](const Setup& setup, std::size_t sentence) {
    return setup.model.predict(setup.sentences[sentence]);
  });
}

void tag_from_numbers(benchmark::State& state) {
  tag_all(state, [](const Setup& setup, std::size_t sentence) {
    return setup.model.problem().predict(setup.model.weights(), setup.numbered[sentence]);
  });
}

BENCHMARK(tag_from_names)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(tag_from_numbers)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace tagging
