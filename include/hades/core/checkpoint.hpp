// Where and how often a learner saves its state, and the settings under which it may resume.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <hades/core/checkpoint_store.hpp>
#include <hades/core/detail/checkpoint/stored_plan.hpp>
#include <hades/core/settings.hpp>

namespace hades {

/// What a learner's options hold. The default keeps nothing; `checkpoint_file` makes a real one.
class Checkpoint {
 public:
  static constexpr double default_interval = 60;

  Checkpoint() = default;

  /// `interval` is the training time between two saves, in seconds. A run also saves as it ends.
  template <detail::CompiledOnUse Use = void>
  explicit Checkpoint(std::shared_ptr<CheckpointStore> store, double interval = default_interval)
      : plan_(store ? std::make_shared<detail::StoredPlan<Use>>(std::move(store)) : nullptr),
        interval_(interval) {
    validate_interval(interval);
  }

  static void validate_interval(double interval) {
    require<OptionError>(interval >= 0, "the time between checkpoints must be at least 0, not ",
                         interval);
  }

  explicit operator bool() const { return plan_ != nullptr; }
  [[nodiscard]] double interval() const { return interval_; }

  /// A checkpoint that resumes only if it was saved with these settings, in any order. One that it
  /// has under the same name gives way.
  [[nodiscard]] Checkpoint with_settings(const Settings& settings,
                                         detail::Chooser chooser = detail::Chooser::caller) const {
    return following(plan_ ? plan_->with_settings(settings, chooser) : nullptr);
  }

  /// A checkpoint that saves to the same place, but starts afresh.
  [[nodiscard]] Checkpoint afresh() const { return following(plan_ ? plan_->afresh() : nullptr); }

  // The rest is for learners and jobs. Each member that takes a group is collective.

  /// A checkpoint that also holds what `visitor` visits. A saved state that lacks a part of this
  /// name still resumes, without a call of `visitor`.
  [[nodiscard]] Checkpoint with_part(std::string_view name, StateVisitor visitor) const {
    return following(plan_ ? plan_->with_part(name, std::move(visitor)) : nullptr);
  }

  /// A checkpoint that keeps other runs out of its store until it and its copies are gone.
  [[nodiscard]] Checkpoint locked(const Group& group) const {
    return following(plan_ ? plan_->locked(group) : nullptr);
  }

  /// A locked checkpoint that resumes only the run that `describe` tells it of.
  [[nodiscard]] Checkpoint for_run(
      const Group& group, detail::FunctionRef<void(detail::RunDescription&)> describe) const {
    return following(plan_ ? plan_->for_run(group, describe) : nullptr);
  }

  /// The settings that the saved run was made with; nothing if there is none to resume.
  [[nodiscard]] std::optional<Settings> saved_settings(
      const Group& group, detail::Chooser chooser = detail::Chooser::caller) const {
    return plan_ ? plan_->saved_settings(group, chooser) : std::nullopt;
  }

  /// Loads the parts, but not the learner's state. Returns whether there was a state.
  [[nodiscard]] bool load_parts(const Group& group) const {
    return plan_ && plan_->load_parts(group);
  }

  /// Loads the parts and the learner's state, and returns whether there was one. If not, it throws
  /// now what saving that state would throw later.
  [[nodiscard]] bool load(const Group& group, detail::StateRef learner) const {
    return plan_ && plan_->load(group, learner);
  }

  void save(const Group& group, detail::StateRef learner) const {
    if (plan_) {
      plan_->save(group, learner);
    }
  }

 private:
  [[nodiscard]] Checkpoint following(detail::CheckpointPlan::Pointer plan) const {
    Checkpoint next;
    next.plan_ = std::move(plan);
    next.interval_ = interval_;
    return next;
  }

  detail::CheckpointPlan::Pointer plan_;
  double interval_ = default_interval;
};

}  // namespace hades
