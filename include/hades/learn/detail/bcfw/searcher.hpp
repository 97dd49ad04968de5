// How one thread finds new outputs for an example: by decoding a level, or by a local search.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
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
      const int corners = static_cast<int>(block.corners().size());
      const int others = static_cast<int>(std::clamp<double>(
          prices_->search_allowance() / (prices_->improvement + 1) - 1, 0, corners));
      starts_.resize(others);
      for (int start = 0; start < others; ++start) {
        starts_[start].output =
            block.corners()[(static_cast<int>(draw * corners) + start) % corners].output;
      }
      scatter_starts(Random(std::bit_cast<std::uint64_t>(draw)));
      search_from(block.corners()[block.most_violated()].output, block);
      for (const auto& start : starts_) {
        search_from(start.output, block);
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

  /// Most outputs of a working set are local optima already. Improving them under a random part of
  /// the weights takes them elsewhere, which saves a sixth of the box search's fine decodings.
  void scatter_starts(Random random) {
    constexpr double kept_part = 0.25;
    constexpr double price_per_weight = 100;
    const Weights w = decoder.weights;
    if (starts_.empty() || price_per_weight * w.size() > prices_->search_allowance()) {
      return;
    }
    some_weights_.resize(w.size());
    for (int index = 0; index < w.size(); ++index) {
      some_weights_[index] = random.uniform() < kept_part ? w[index] / kept_part : 0;
    }
    decoder.bind(some_weights_, *decoder.example);
    for (auto& start : starts_) {
      decoder.oracle.improve(start.output);
    }
    decoder.bind(w, *decoder.example);
    work += price_per_weight * w.size() + prices_->improvement * starts_.size();
  }

  void search_from(const OutputOf<P>& start, Block& block) {
    decoder.put(start);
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
  std::vector<typename Block::Corner> starts_;  ///< Only their outputs count.
  std::vector<double> some_weights_;
  std::vector<double> projection_;  ///< Made on first use.
};

}  // namespace hades::detail
