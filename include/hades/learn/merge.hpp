// How the shards of CoDBCFW are cut, and how the changes that they make in a round become one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/group.hpp>
#include <hades/learn/dual_state.hpp>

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

  static void for_each_tuning_option(auto&& visit) {
    visit("merge", &Sharding::merge);
    visit("beta", &Sharding::beta);
    visit("short rounds", &Sharding::short_rounds);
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

namespace detail {

/// Collects one round's changes, shard by shard, and applies them after one reduction.
class Merger {
 public:
  Merger(const Sharding& sharding, const Group& group, int dimension, std::vector<Sign> signs)
      : sharding_(sharding),
        group_(group),
        shards_(sharding.count(group)),
        sigma_(sharding.merge == Merge::add ? shards_ : 1),
        local_{.iterate = {dimension, Averaging::none, std::move(signs)}},
        dimension_(dimension),
        message_(dimension_ + figure_count) {}

  /// The point from which a shard makes its steps.
  DualPoint& start_shard(const DualPoint& shared) {
    local_.iterate.assign(shared.iterate.unprojected());
    local_.lambda = shared.lambda;
    local_.stiffness = shared.stiffness / sigma_;
    local_.effort = shared.effort;
    local_.loss_term = 0;
    local_.entries_stepped = 0;
    return local_;
  }

  void end_shard(const DualPoint& shared, double block_gaps) {
    const auto own = local_.iterate.unprojected() - shared.iterate.unprojected();
    change() += own;
    figure(own_squared_norms) += own.squaredNorm();
    figure(loss_change) += local_.loss_term;
    figure(entries_stepped) += local_.entries_stepped;
    figure(block_gap_sum) += block_gaps;
  }

  struct Outcome {
    double kept = 0;  ///< t
    double block_gaps = 0;
  };

  Outcome merge(DualPoint& shared) {
    group_.sum(message_);
    const Outcome outcome{choose_step(shared), figure(block_gap_sum)};
    shared.iterate.add(Weights(message_.data(), dimension_), outcome.kept / sigma_);
    shared.iterate.count_step();
    shared.loss_term += outcome.kept * figure(loss_change);
    shared.entries_stepped += figure(entries_stepped);
    if (sharding_.merge == Merge::line_search && figure(own_squared_norms) > 0) {
      constexpr double rate = 0.3;
      constexpr double margin = 1.3;  // Too small a sigma costs more rounds than too large a one.
      const double overlap = change().squaredNorm() / figure(own_squared_norms);
      sigma_ = std::clamp<double>(std::lerp(sigma_, margin * overlap, rate), 1, shards_);
    }
    std::ranges::fill(message_, 0);
    return outcome;
  }

  void visit_state(Archive& archive) {
    archive(sigma_);
    archive.check(sigma_ >= 1 && sigma_ <= shards_, "the shards' overlap");
  }

 private:
  /// The sums that travel behind the change of the weights.
  enum Figure { loss_change, own_squared_norms, entries_stepped, block_gap_sum, figure_count };

  /// Sigma times dw.
  VectorView<double> change() { return {message_.data(), dimension_}; }
  double& figure(Figure which) { return message_[dimension_ + which]; }

  double choose_step(const DualPoint& shared) {
    if (sharding_.merge != Merge::line_search) {
      return sharding_.merge == Merge::add ? 1 : sharding_.beta / shards_;
    }
    const double scale = shared.stiffness / sigma_;
    const double slope = figure(loss_change) - scale * shared.iterate.weights().dot(change());
    return LineSearch(slope, scale / sigma_ * change().squaredNorm(), 1).step;
  }

  Sharding sharding_;
  Group group_;
  int shards_;
  double sigma_;
  DualPoint local_;
  Eigen::Index dimension_;
  std::vector<double> message_;
};

}  // namespace detail
}  // namespace hades
