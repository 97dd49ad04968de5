// How much a run invests in its working sets, from the number of examples and the oracle's price.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include <hades/learn/bcfw_options.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/bcfw/prices.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades::detail {

/// What is known of a run before its options are settled.
struct Circumstances {
  Prices prices;
  int examples = 0;  ///< Of all ranks.
  LevelChoice level_choice = LevelChoice::schedule;
  bool has_value = false;
  bool has_improve = false;
  bool has_memory = false;
  bool is_sharded = false;
};

class Effort {
 public:
  /// `options` must outlive it.
  Effort(Circumstances circumstances, const BcfwOptions& options)
      : given_(std::move(circumstances)), options_(&options) {}

  [[nodiscard]] const Prices& prices() const { return given_.prices; }

  /// Whether blocks keep feature vectors, over which they can step without the oracle. Outputs
  /// alone take less memory and time, and suit an oracle that is about as cheap as a step.
  [[nodiscard]] bool keeps_features() const {
    const bool pays = are_few(given_.examples) || oracle_is_costly() || improves();
    return !given_.has_value || options_->cache_size == 0 || (grows() && pays);
  }

  /// An automatic working set keeps outputs without mass while reading it takes a small part of a
  /// decoding. Merging those with mass can cost ten times the passes, so they stay for longer.
  [[nodiscard]] Capacity capacity() const {
    constexpr int usual_corners = 6;
    constexpr int most_corners = 500;  // Beyond this, solving a block takes milliseconds.
    constexpr double small_part = 1.0 / 32;
    if (!grows()) {
      const int corners = std::max(1, options_->cache_size);
      return {corners, corners};
    }
    const double decoding =
        are_few(given_.examples) ? std::numeric_limits<double>::infinity() : prices().finest();
    return {.least_corners = usual_corners,
            .most_corners = most_corners,
            .bytes = options_->memory_budget / given_.examples,
            .spare_work = small_part * decoding,
            .work = decoding};
  }

  /// The part of its gap that a step may leave in a block. Many other blocks will soon move the
  /// weights by more than a fine solution would gain.
  [[nodiscard]] double block_accuracy() const {
    constexpr double rough = 0.25;
    return grows() && !are_few(given_.examples) ? rough : SimplexSolver{}.accuracy;
  }

  /// Whether a sweep's outputs join the working sets. A pairwise step would pass them over.
  [[nodiscard]] bool sweeps_feed() const { return keeps_features() && options_->cache_size != 0; }

  /// Whether visits may do without a decoding. Shards would have to meet for each round of those.
  [[nodiscard]] bool reuses_outputs() const {
    return options_->reuse_outputs && sweeps_feed() && !given_.is_sharded;
  }

  [[nodiscard]] bool improves() const {
    return given_.has_improve && given_.level_choice == LevelChoice::solver &&
           options_->cache_size != 0;
  }

  /// Whether a decoding goes on from the example's last one. Its answers are then rough, and it
  /// also gains for later visits.
  [[nodiscard]] bool resumes_decodings() const {
    return given_.has_memory && options_->warm_decoding && !has_one_batch();
  }

  /// Whether the working sets are nearly solved between any two turns of the oracle. An average of
  /// the weights would then only lag, and a sweep is as good as any other decodings.
  [[nodiscard]] bool settles_working_sets() const {
    const bool asks_for_average =
        options_->averaging != Averaging::recent && options_->averaging != Averaging::none;
    return reuses_outputs() && !asks_for_average && !resumes_decodings() &&
           (has_one_batch() || oracle_is_costly());
  }

  /// Whether the finest level is decoded in sweeps alone, which leave the steps to the working
  /// sets.
  [[nodiscard]] bool decodes_in_sweeps() const {
    const bool may_choose = given_.level_choice != LevelChoice::schedule || depths() == 1;
    return may_choose && has_one_batch() && settles_working_sets();
  }

  [[nodiscard]] bool is_textbook() const {
    return options_->cache_size == 0 && !options_->proximal;
  }
  [[nodiscard]] bool has_one_source() const { return !reuses_outputs() && offered_depths() == 1; }

  [[nodiscard]] int source_count() const { return finest_level + offered_depths(); }

  /// A first estimate of the work of a visit; 0 if the source is not on offer.
  [[nodiscard]] double visit_price_of(Source source) const {
    const double own = visit_price + prices().features;
    if (decodes(source)) {
      return is_distinct(depth_of(source)) ? own + prices().levels[depth_of(source)] : 0;
    }
    if (source == local_search) {
      return reuses_outputs() && improves() ? own + prices().improvement : 0;
    }
    return reuses_outputs() ? own : 0;
  }

  /// What a visit counts towards the passes. A coarse level that the solver picks counts by its
  /// price, or a limit could be used up before the finest has had a turn.
  [[nodiscard]] double share_of_a_visit(Source source) const {
    if (!decodes(source)) {
      return 0;
    }
    return std::min(1.0, visit_price_of(source) / visit_price_of(finest_level));
  }

  /// What a batch size of 0 stands for. A few examples are decoded all at once, on as many threads,
  /// if steps within the working sets can then sort out their overlapping corrections.
  [[nodiscard]] int usual_batch_size() const {
    return are_few(given_.examples) && reuses_outputs() ? given_.examples
                                                        : batch_size_for(0, given_.examples);
  }

  /// Visits that are too short to share among threads do better one by one, at fresh weights.
  [[nodiscard]] int batch_size(Source source) const {
    constexpr double worth_sharing = 2e5;  // Five microseconds.
    if (decodes(source) || (source == local_search && prices().improvement >= worth_sharing)) {
      return options_->batch_size;
    }
    const int most = std::min(options_->batch_size, batch_size_for(0, given_.examples));
    return prices().features < worth_sharing ? 1 : most;
  }

 private:
  [[nodiscard]] bool grows() const { return options_->cache_size == BcfwOptions::automatic; }
  [[nodiscard]] bool has_one_batch() const { return options_->batch_size >= given_.examples; }
  [[nodiscard]] int depths() const { return static_cast<int>(prices().levels.size()); }
  [[nodiscard]] int offered_depths() const {
    return given_.level_choice == LevelChoice::solver ? depths() : 1;
  }

  /// Whether a level is much cheaper than the next finer one that is. Levels of about one price
  /// find about the same, and each would take its turns to show it.
  [[nodiscard]] bool is_distinct(int depth) const {
    constexpr double least_ratio = 4;
    int last = 0;
    for (int next = 1; next <= depth; ++next) {
      last = least_ratio * prices().levels[next] <= prices().levels[last] ? next : last;
    }
    return last == depth;
  }

  /// Whether a decoding takes as long as some tens of steps on feature vectors.
  [[nodiscard]] bool oracle_is_costly() const {
    constexpr double steps_per_decoding = 32;
    return prices().finest() >
           steps_per_decoding * (visit_price + readings_per_step * prices().features);
  }

  Circumstances given_;
  const BcfwOptions* options_;
};

}  // namespace hades::detail
