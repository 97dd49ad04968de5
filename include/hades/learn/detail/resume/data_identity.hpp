// Ties a checkpoint to the examples that it was made on.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/random.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

/// The relative difference up to which two builds' features count as the same.
inline constexpr double feature_rounding = 1e-6;

/// Two random projections of a feature vector. They are numbers and not a hash, so that a build
/// which rounds differently still resumes.
struct FeatureSummary {
  /// Of the absolute values, with a positive factor per index and sign, so that nothing cancels.
  double magnitude = 0;
  /// Of the signs and the logarithms, so that a small feature counts as much as a large one.
  double pattern = 0;
  double count = 0;

  FeatureSummary() = default;
  explicit FeatureSummary(const SparseVector& features) {
    const auto add_single = [this](int index, double value) { add(index, value); };
    const auto add_run = [this](int start, auto run) {
      for (int offset = 0; offset < run.size(); ++offset) {
        add(start + offset, run[offset]);
      }
    };
    features.for_each(add_run, add_single);
  }

  [[nodiscard]] bool has_pattern(double saved) const {
    return std::abs(pattern - saved) <= feature_rounding * count;
  }

 private:
  void add(int index, double value) {
    if (value != 0) {
      Random random(2 * std::uint64_t(index) + (value < 0 ? 1 : 0));
      const double factor = random.uniform();
      magnitude += factor * std::abs(value);
      pattern += (1 + factor) * std::log(std::abs(value)) + random.uniform(1, 1000);
      ++count;
    }
  }
};

/// What a problem makes of an example, through its truth and its most violated output at zero
/// weights, which has the largest loss.
struct ExampleIdentity {
  double weight = 0;
  double largest_loss = 0;
  FeatureSummary truth;
  FeatureSummary violator;

  /// Saves it, or returns whether the saved one is the same. The patterns are compared only within
  /// a version of the state, since another may break ties or round small features differently.
  [[nodiscard]] bool visit_and_compare(Archive& archive) const {
    const std::array own{static_cast<float>(weight), static_cast<float>(truth.magnitude),
                         static_cast<float>(largest_loss)};
    std::array saved = own;
    archive(saved);
    bool same = true;
    for (std::size_t index = 0; index < own.size(); ++index) {
      same = same && (own[index] == saved[index] ||
                      std::abs(own[index] - saved[index]) <= feature_rounding * own[index]);
    }
    if (archive.version() == 1) {
      float violator_magnitude = 0;
      archive(violator_magnitude);
      return same;
    }
    std::array patterns{truth.pattern, violator.pattern};
    archive(patterns);
    return same && (archive.version() != Archive::current_version ||
                    (truth.has_pattern(patterns[0]) && violator.has_pattern(patterns[1])));
  }
};

template <StructuredProblem P, Executor E>
[[nodiscard]] std::vector<ExampleIdentity> identify(const P& problem, Examples<P> examples,
                                                    const E& executor) {
  const std::vector<double> zero(problem.dimension());
  auto decoders = make_decoders(problem, executor.workers(), make_oracle<P>);
  std::vector<ExampleIdentity> identities(examples.size());
  for_each_example(executor, static_cast<int>(examples.size()), [&](int index, int worker) {
    const ExampleOf<P>& example = examples[index];
    Decoder<P>& decoder = decoders[worker];
    const auto summary_of = [&](const OutputOf<P>& y) {
      problem.add_features(example.input, y, decoder.buffer.compact_sink());
      decoder.buffer.take(decoder.scratch);
      require_finite(decoder.scratch.squared_norm());
      return FeatureSummary(decoder.scratch);
    };
    decoder.decode(decoder.bind(zero, example));
    identities[index] = {example.weight, decoder.loss(), summary_of(example.truth),
                         summary_of(decoder.output)};
  });
  return identities;
}

inline void visit_identities(Archive& archive, const std::vector<ExampleIdentity>& identities,
                             Share share) {
  const std::size_t saved_count = archive.length(identities.size());
  for (int index = 0; index < std::ssize(identities); ++index) {
    const bool same =
        saved_count == identities.size() && identities[index].visit_and_compare(archive);
    require(same, "the checkpoint was made on other data, features or losses: example ",
            share.number(index), " differs", other_data_advice(archive.version()), start_afresh);
  }
}

/// A checkpoint that resumes only on these examples and with these settings of the learner.
template <StructuredProblem P, Executor E>
[[nodiscard]] Checkpoint tied_to_run(const Checkpoint& checkpoint, const Settings& settings,
                                     const P& problem, Examples<P> examples, const E& executor) {
  if (!checkpoint) {
    return {};
  }
  const Group group = group_of(executor);
  const auto identities =
      std::make_shared<const std::vector<ExampleIdentity>>(identify(problem, examples, executor));
  const Settings sizes{{"data of size", count_examples(group, examples.size())},
                       {"data of dimension", problem.dimension()}};
  return checkpoint.with_settings(sizes, Chooser::learner)
      .with_settings(settings, Chooser::learner)
      .with_part("examples", [identities, share = group.share()](Archive& archive) {
        visit_identities(archive, *identities, share);
      });
}

}  // namespace hades::detail
