// The options of block-coordinate Frank-Wolfe.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/options.hpp>

namespace hades {

/// All but `lambda` and `signs` change how the objective is solved, never the objective. None
/// depends on the machine: the same options give the same bits on any number of threads.
struct BcfwOptions {
  static constexpr int automatic = -1;

  double lambda = 0.01;
  Stopping stop{};
  std::uint64_t seed = 0;
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.

  Sampling sampling = Sampling::by_gap;
  double sample_fraction = 1;  ///< The share of the examples that one round visits.
  Averaging averaging = Averaging::recent;

  /// Examples decoded at the same weights, and so the most threads that can help. 0 means all of
  /// them if there are fewer than 16, and otherwise an eighth of them, up to 16.
  int batch_size = 0;
  /// The outputs in an example's working set, between which steps move mass. With 0, steps are
  /// plain. Where the oracle has `value`, any other number keeps just the outputs that have mass.
  /// `automatic` is 6, and up to 500 where examples are few or the oracle is costly.
  int cache_size = automatic;
  /// The bytes up to which automatic working sets may grow beyond 6 outputs, over all examples.
  double memory_budget = 1e9;
  /// Whether the blocks solve a stiffer problem around a centre that moves after each pass. It
  /// saves most of the passes that a small lambda would cost. It starts, and `averaging` with it,
  /// once the examples are seen to share features.
  bool proximal = true;
  /// Whether visits may step within the working sets, without decoding.
  bool reuse_outputs = true;
  /// Whether an oracle with a Memory resumes from each example's last visit.
  bool warm_decoding = true;
  /// Whether to measure `LevelUse::seconds`.
  bool time_levels = false;

  /// Weights to start near, such as an older model's; empty means zero. It needs `proximal`.
  std::vector<double> start{};
  Checkpoint checkpoint{};

  /// These options with the thesis's algorithm: plain steps with weighted averaging, one example a
  /// step, no cache and cold decoding. Sampling by gap becomes permuted.
  [[nodiscard]] BcfwOptions textbook() const {
    BcfwOptions plain = *this;
    plain.sampling = sampling == Sampling::by_gap ? Sampling::permuted : sampling;
    plain.averaging = averaging == Averaging::recent ? Averaging::weighted : averaging;
    plain.batch_size = 1;
    plain.cache_size = 0;
    plain.proximal = false;
    plain.reuse_outputs = false;
    plain.warm_decoding = false;
    return plain;
  }

  void validate() const {
    detail::validate_lambda(lambda);
    stop.validate();
    require<OptionError>(sample_fraction > 0 && sample_fraction <= 1,
                         "the sample fraction must be in (0, 1], not ", sample_fraction);
    detail::validate_batch_size(batch_size);
    require<OptionError>(cache_size >= automatic && cache_size <= 1000,
                         "the cache size must be from 0 to 1000, or -1 for automatic, not ",
                         cache_size);
    require<OptionError>(memory_budget >= 0, "the memory budget must be at least 0, not ",
                         memory_budget);
    require<OptionError>(start.empty() || proximal,
                         "textbook BCFW has no proximal term, so it cannot start from weights");
  }

  /// Tells a checkpoint all that decides the steps of a run, and takes its tuning options.
  void describe(detail::RunDescription& run, std::span<const double> lambdas) {
    run.numbers("lambda", lambdas);
    run.count("seed", seed);
    run.digest("sign constraints", std::as_bytes(std::span(signs)));
    run.digest("starting weights", std::as_bytes(std::span(start)));
    const BcfwOptions usual;
    run.tuning("proximal term", proximal, usual.proximal);
    run.tuning("sampling", sampling, usual.sampling);
    run.tuning("sample fraction", sample_fraction, usual.sample_fraction);
    run.tuning("averaging", averaging, usual.averaging);
    run.tuning("batch size", batch_size, usual.batch_size);
    run.tuning("cache size", cache_size, usual.cache_size);
    run.tuning("memory budget", memory_budget, usual.memory_budget);
    run.tuning("reuse of outputs", reuse_outputs, usual.reuse_outputs);
    run.tuning("warm decoding", warm_decoding, usual.warm_decoding);
  }
};

}  // namespace hades
