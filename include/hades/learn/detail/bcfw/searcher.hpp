// How one thread finds new outputs for an example: by decoding a level, or by a local search.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/random.hpp>
#include <hades/core/result.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/bcfw/prices.hpp>
#include <hades/learn/detail/decoder.hpp>

namespace hades::detail {

template <StructuredProblem P, class Block, class Oracle = OracleOf<P>>
  requires BlockFor<Block, Decoder<P, Oracle>>
class Searcher {
 public:
  /// `prices` must outlive it.
  Searcher(const P& problem, Oracle oracle, const Prices& prices, bool times_levels)
      : decoder(problem, std::move(oracle)), prices_(&prices), times_levels_(times_levels) {}

  Decoder<P, Oracle> decoder;
  typename Block::Candidate latest{};  ///< What the last call found.
  typename Block::Candidate best{};    ///< For the caller.
  int finest = 0;                      ///< Of the bound example.
  double excess = 0;                   ///< Of the last decoding.
  double work = 0;                     ///< Since the caller last cleared it.

  /// With `improves`, a coarse output is improved if that does not cost more than finding it did.
  LevelUse decode(int level, const Block& block, bool improves) {
    LevelUse use{.calls = 1};
    if (times_levels_) {
      const Stopwatch clock;
      excess = decoder.decode(level);
      use.seconds = clock.seconds();
    } else {
      excess = decoder.decode(level);
    }
    const double cost = cost_of(decoder.oracle, level, finest);
    use.work = HasCost<Oracle> ? cost : std::ldexp(1.0, level);
    work += (HasCost<Oracle> ? prices_->per_cost : prices_->finest()) * cost;
    if constexpr (decltype(decoder)::can_improve) {
      if (improves && level < finest && improvement_cost_of(decoder.oracle, finest) <= cost) {
        improve();
      }
    }
    assess(block);
    return use;
  }

  /// Improves the block's most violated output, and as many others as are cheap beside a decoding.
  /// `draw`, in [0, 1), picks those. The block admits each result that a step could go to.
  void search_locally(Block& block, double draw) {
    if constexpr (decltype(decoder)::can_improve) {
      constexpr double visits_per_decoding = 32;
      const int corners = static_cast<int>(block.corners().size());
      const double affordable =
          prices_->finest() / (visits_per_decoding * prices_->improvement + 1);
      const int starts = static_cast<int>(std::clamp<double>(affordable, 1, corners));
      const int first = block.most_violated();
      const int skipped = static_cast<int>(draw * (corners - 1));
      for (int start = 0; start < starts; ++start) {
        const int offset = start == 0 ? 0 : 1 + (skipped + start) % (corners - 1);
        search_from((first + offset) % corners, block);
      }
    }
  }

  /// A random projection of the latest output's features.
  double fingerprint(const Block& block) {
    if (projection_.empty()) {
      Random random;
      projection_.resize(decoder.buffer.dimension());
      for (double& factor : projection_) {
        factor = random.uniform(-1, 1);
      }
    }
    return block.psi_of(decoder, latest).dot(projection_.data());
  }

  /// Makes `latest` of the decoder's output.
  void assess(const Block& block) {
    block.assess(decoder, latest);
    require_finite(latest.hinge);
    require(latest.loss >= 0, "a loss is ", latest.loss, ", expected at least 0");
    work += block.work_of_reading() + readings_per_step * prices_->features;
  }

 private:
  void improve() {
    decoder.improve();
    work += prices_->per_cost * improvement_cost_of(decoder.oracle, finest);
  }

  void search_from(int corner, Block& block) {
    decoder.put(block.corners()[corner].output);
    improve();
    if constexpr (std::equality_comparable<OutputOf<P>>) {
      for (const auto& held : block.corners()) {
        if (held.output == decoder.output) {
          return;
        }
      }
    }
    assess(block);
    if (latest.hinge > block.mean_hinge()) {
      block.admit(latest);
    }
  }

  const Prices* prices_;
  bool times_levels_;
  std::vector<double> projection_;  ///< Made on first use.
};

}  // namespace hades::detail
