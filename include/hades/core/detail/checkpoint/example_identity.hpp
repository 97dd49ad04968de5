// A few numbers per example, by which a checkpoint knows the data that it was made on.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/detail/checkpoint/saved_run.hpp>
#include <hades/core/group.hpp>
#include <hades/core/random.hpp>

namespace hades::detail {

/// The relative difference up to which two builds' features count as the same.
inline constexpr double feature_rounding = 1e-6;

/// Two random projections of a feature vector. They are numbers and not a hash, so that a build
/// which rounds differently still resumes.
template <CompiledOnUse = void>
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
    require(std::isfinite(features.squared_norm()), "a feature is NaN or infinite");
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

template <CompiledOnUse Use = void>
struct ExampleIdentity {
  double weight = 0;
  double largest_loss = 0;
  FeatureSummary<Use> truth;
  FeatureSummary<Use> violator;

  ExampleIdentity() = default;
  explicit ExampleIdentity(const ExampleView& example)
      : weight(example.weight),
        largest_loss(example.largest_loss),
        truth(example.truth),
        violator(example.violator) {}

  /// Saves those of a rank's `share` of the examples, or throws unless the saved ones are the same.
  static void visit_all(Archive& archive, const std::vector<ExampleIdentity>& all, Share share) {
    const std::size_t saved_count = archive.length(all.size());
    for (int index = 0; index < std::ssize(all); ++index) {
      require(saved_count == all.size() && all[index].visit_and_compare(archive),
              "the checkpoint was made on other data, features or losses: example ",
              share.number(index), " differs", other_data_advice(archive.version()),
              ". A build that rounds differently also learns other image features", start_afresh);
    }
  }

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

}  // namespace hades::detail
