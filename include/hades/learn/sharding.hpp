// How CoDBcfw cuts the examples into shards, and merges the changes that they make.
#pragma once

#include <array>
#include <string_view>

#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/error.hpp>
#include <hades/core/group.hpp>

namespace hades {

/// With K shards whose changes add up to (dw, db), a round moves w by t dw and b by t db. While it
/// steps, a shard counts its own change sigma times, to allow for what the others will add.
enum class Merge {
  /// The t in [0, 1] that raises the dual most, so any sigma is safe. Sigma follows the overlap of
  /// recent rounds, |dw|^2 / sum_k |dw_k|^2, which lies between 0 and K.
  line_search,
  add,      ///< CoCoA+: t = 1 and sigma = K.
  average,  ///< The thesis's: t = beta / K and sigma = 1. A beta above 1 can lower the dual.
};

[[nodiscard]] constexpr std::array<std::string_view, 3> names_of(Merge /*any*/) {
  return {"line-search", "add", "average"};
}

struct Sharding {
  static constexpr int max_shards = 4096;

  int shards = 0;  ///< Of all ranks together, and a multiple of their number. 0 means one each.
  Merge merge = Merge::line_search;
  double beta = 1;  ///< Of `Merge::average`, up to the number of shards.
  /// Whether rounds are cut shorter than `sample_fraction` while their work outweighs a merge.
  bool short_rounds = true;

  [[nodiscard]] int count(const Group& group) const { return shards > 0 ? shards : group.size(); }

  /// Tells a checkpoint all that decides the steps of a run, and takes its tuning options.
  void describe(detail::RunDescription& run, const Group& group) {
    run.count("shards", count(group));
    const Sharding usual;
    run.tuning("merge", merge, usual.merge);
    run.tuning("beta", beta, usual.beta);
    run.tuning("short rounds", short_rounds, usual.short_rounds);
  }

  void validate(const Group& group) const {
    require<OptionError>(shards >= 0 && shards <= max_shards,
                         "the number of shards must be from 0 to ", max_shards, ", not ", shards);
    require<OptionError>(shards % group.size() == 0, shards, " shards cannot be dealt evenly to ",
                         group.size(), " ranks");
    require<OptionError>(beta > 0 && beta <= count(group),
                         "beta must be above 0 and at most the number of shards, not ", beta);
    require<OptionError>(beta == 1 || merge == Merge::average, "beta is for the average merge");
  }
};

}  // namespace hades
