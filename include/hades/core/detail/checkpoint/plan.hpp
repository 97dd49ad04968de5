// What a Checkpoint does, as an interface. Whether a run has one is known only at run time, so
// this is what keeps the work of saving and loading out of a program that never makes one.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/group.hpp>
#include <hades/core/settings.hpp>

namespace hades::detail {

/// The members are those of Checkpoint. A plan never changes.
class CheckpointPlan {
 public:
  using Pointer = std::shared_ptr<const CheckpointPlan>;

  virtual ~CheckpointPlan() = default;

  [[nodiscard]] virtual Pointer with_settings(const Settings& settings, Chooser chooser) const = 0;
  [[nodiscard]] virtual Pointer with_part(std::string_view name, StateVisitor visitor) const = 0;
  [[nodiscard]] virtual Pointer afresh() const = 0;
  [[nodiscard]] virtual Pointer locked(const Group& group) const = 0;
  [[nodiscard]] virtual Pointer for_run(const Group& group,
                                        FunctionRef<void(RunDescription&)> describe) const = 0;
  [[nodiscard]] virtual std::optional<Settings> saved_settings(const Group& group,
                                                               Chooser chooser) const = 0;
  [[nodiscard]] virtual bool load_parts(const Group& group) const = 0;
  [[nodiscard]] virtual bool load(const Group& group, StateRef learner) const = 0;
  virtual void save(const Group& group, StateRef learner) const = 0;
};

}  // namespace hades::detail
