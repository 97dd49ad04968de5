// How the changes that the shards of CoDBCFW make in a round become one.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/core/group.hpp>
#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/sharding.hpp>

namespace hades::detail {

/// Collects one round's changes, shard by shard, and applies them after one reduction.
template <CompiledOnUse = void>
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

}  // namespace hades::detail
