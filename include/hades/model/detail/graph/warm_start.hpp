// The messages that an example keeps between visits, and how far a visit takes them.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/inference/sweep_options.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
struct KeptMessages {
  std::vector<std::vector<Scalar>> messages;  ///< Of each level.
  int visits = 0;                             ///< Those that passed them on.

  void visit_state(Archive& archive) {
    archive(messages);
    archive.counter(visits);
  }
};

/// One visit's use of them. Messages that are only ever resumed stay at one fixed point, and
/// training then never meets the labellings that a cold start finds. So some visits start cold.
template <std::floating_point Scalar>
class WarmStart {
 public:
  WarmStart(KeptMessages<Scalar>& kept, int levels, int effort)
      : kept_(&kept), restarts_(kept.visits % visits_per_restart == 0), effort_(effort) {
    kept.messages.resize(levels);
  }

  /// Each step of effort doubles those of a cold start, and every other adds one to a warm start.
  [[nodiscard]] int sweeps() const {
    constexpr int most_doublings = 4;  // Enough to reach the limit.
    const int cold = std::min(2 << std::min(effort_, most_doublings), SweepOptions{}.max_sweeps);
    return restarts_ ? cold : 1 + effort_ / 2;
  }

  /// The visit counts from its first call.
  [[nodiscard]] std::vector<Scalar>& messages(int level) {
    if (!counted_ && restarts_) {
      std::ranges::for_each(kept_->messages, [](auto& messages) { messages.clear(); });
    }
    kept_->visits += counted_ ? 0 : 1;
    counted_ = true;
    return kept_->messages[level];
  }

 private:
  static constexpr int visits_per_restart = 3;

  KeptMessages<Scalar>* kept_;
  bool restarts_;
  int effort_;
  bool counted_ = false;
};

}  // namespace hades::detail
