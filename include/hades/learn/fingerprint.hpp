// Ties a checkpoint to the examples that it was made on.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/random.hpp>
#include <hades/learn/decoder.hpp>
#include <hades/learn/training_set.hpp>

namespace hades::detail {

/// What a problem makes of an example: its weight, a random projection of its true features, and
/// the loss and projected features of its most violated output at zero weights. These are numbers
/// and not a hash, so that a build which rounds differently still resumes.
struct ExamplePrint {
  std::array<float, 4> values{};

  [[nodiscard]] bool matches(const ExamplePrint& other) const {
    return std::ranges::equal(values, other.values, [](float own, float saved) {
      return own == saved || std::abs(own - saved) <= 1e-6 * std::abs(own);
    });
  }
};

/// Absolute values and positive factors keep the sum free of cancellation. A feature's sign picks
/// its factor.
[[nodiscard]] inline float project_features(const SparseVector& features) {
  double sum = 0;
  const auto add = [&](int index, double value) {
    sum += std::abs(value) * Random(2 * std::uint64_t(index) + (value < 0 ? 1 : 0)).uniform();
  };
  const auto add_run = [&](int start, auto run) {
    for (int offset = 0; offset < run.size(); ++offset) {
      add(start + offset, run[offset]);
    }
  };
  features.for_each(add_run, add);
  return static_cast<float>(sum);
}

template <StructuredProblem P, Executor E>
[[nodiscard]] std::vector<ExamplePrint> fingerprints_of(const P& problem, Examples<P> examples,
                                                        const E& executor) {
  const std::vector<double> zero(problem.dimension());
  auto decoders = make_decoders(problem, executor.workers(), make_oracle<P>);
  std::vector<ExamplePrint> prints(examples.size());
  for_each_example(executor, static_cast<int>(examples.size()), [&](int index, int worker) {
    const ExampleOf<P>& example = examples[index];
    Decoder<P>& decoder = decoders[worker];
    const auto projected = [&](const OutputOf<P>& y) {
      problem.add_features(example.input, y, decoder.buffer.compact_sink());
      decoder.buffer.take(decoder.scratch);
      return project_features(decoder.scratch);
    };
    decoder.decode(decoder.bind(zero, example));
    prints[index].values = {static_cast<float>(example.weight), projected(example.truth),
                            static_cast<float>(decoder.loss()), projected(decoder.output)};
  });
  return prints;
}

/// A checkpoint that resumes only on these examples and with these settings. The examples are
/// compared first, since a default setting may follow from them.
template <StructuredProblem P, Executor E>
[[nodiscard]] Checkpoint tied_to_run(const Checkpoint& checkpoint, Settings settings,
                                     const P& problem, Examples<P> examples, const E& executor) {
  if (!checkpoint) {
    return {};
  }
  const Group group = group_of(executor);
  const auto prints =
      std::make_shared<std::vector<ExamplePrint>>(fingerprints_of(problem, examples, executor));
  return checkpoint
      .with_settings({{"data of size", count_examples(group, examples.size())},
                      {"data of dimension", problem.dimension()}})
      .with([prints, share = group.share()](Archive& archive) {
        std::vector<ExamplePrint> saved = *prints;
        archive(saved);
        for (int index = 0; index < std::ssize(*prints); ++index) {
          require(!archive.loading() ||
                      (saved.size() == prints->size() && saved[index].matches((*prints)[index])),
                  "the checkpoint was made on other data, features or losses: example ",
                  share.number(index), " differs", Checkpoint::remedy);
        }
      })
      .with_settings(std::move(settings));
}

/// A setting that stands for a long list of values.
template <std::ranges::contiguous_range Values>
[[nodiscard]] Setting digest(std::string name, const Values& values) {
  std::uint64_t hash = 0;
  for (const std::byte byte : std::as_bytes(std::span(values))) {
    hash = mix_bits(hash + 1 + std::to_integer<std::uint64_t>(byte));
  }
  return {std::move(name), values.empty() ? "none" : concatenate("hash ", std::hex, hash)};
}

}  // namespace hades::detail
