// Saves a run to a store, and loads it. A state is a marker, its version, a `SavedRun`, and then
// what the learner visits.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hades/core/checkpoint_store.hpp>
#include <hades/core/detail/checkpoint/plan.hpp>
#include <hades/core/detail/checkpoint/run_recorder.hpp>
#include <hades/core/detail/checkpoint/saved_run.hpp>
#include <hades/core/detail/checkpoint/saved_run_v1.hpp>

namespace hades::detail {

template <CompiledOnUse Use = void>
class StoredPlan final : public CheckpointPlan {
 public:
  explicit StoredPlan(std::shared_ptr<CheckpointStore> store) : store_(std::move(store)) {}

  [[nodiscard]] Pointer with_settings(const Settings& settings, Chooser chooser) const override {
    const auto plan = copy();
    plan->wanted_.set(chooser, settings);
    return plan;
  }

  [[nodiscard]] Pointer with_part(std::string_view name, StateVisitor visitor) const override {
    const auto plan = copy();
    plan->parts_.push_back({std::string(name), std::move(visitor)});
    return plan;
  }

  [[nodiscard]] Pointer afresh() const override {
    const auto plan = copy();
    plan->resumes_ = false;
    return plan;
  }

  [[nodiscard]] Pointer locked(const Group& group) const override {
    const auto plan = copy();
    plan->lock_ = store_->lock(group);
    return plan;
  }

  [[nodiscard]] Pointer for_run(const Group& group,
                                FunctionRef<void(RunDescription&)> describe) const override {
    const Pointer plan = locked(group);
    const auto run = std::make_shared<RunRecorder<Use>>(
        saved_settings(group, Chooser::learner).value_or(Settings()));
    describe(*run);
    const auto visit_examples = [run, share = group.share()](Archive& archive) {
      ExampleIdentity<Use>::visit_all(archive, run->identities, share);
    };
    return plan->with_settings(run->settings, Chooser::learner)
        ->with_part("examples", visit_examples);
  }

  [[nodiscard]] std::optional<Settings> saved_settings(const Group& group,
                                                       Chooser chooser) const override {
    std::optional<Settings> settings;
    visit_saved(group,
                [&](Archive& archive) { settings = read_run(archive).settings_of(chooser); });
    return settings;
  }

  [[nodiscard]] bool load_parts(const Group& group) const override {
    return visit_saved(group, [this](Archive& archive) {
      const SavedRun<Use> saved = read_run(archive);
      saved.require_settings_of(wanted_);
      load_parts_of(saved);
    });
  }

  [[nodiscard]] bool load(const Group& group, StateRef learner) const override {
    const bool was_saved = visit_saved(group, [&](Archive& archive) {
      const SavedRun<Use> saved = read_run(archive);
      saved.require_settings_of(wanted_);
      saved.require_no_settings_beyond(wanted_);
      load_parts_of(saved);
      learner(archive);
      archive.require_end();
    });
    if (!was_saved) {
      Archive rehearsal([](std::string_view /*bytes*/) {});
      rehearsal.rehearse();
      learner(rehearsal);
    }
    return was_saved;
  }

  void save(const Group& group, StateRef learner) const override {
    SavedRun<Use> run = wanted_;
    for (const Part& part : parts_) {
      run.add_part(part.name, part.visitor);
    }
    store_->save(group, [&](Archive& archive) {
      std::uint64_t opening = marker;
      archive(opening, run.version, run.settings, run.parts);
      learner(archive);
    });
  }

 private:
  /// The bytes "hadesrun". A state of version 1 opens with a small count.
  static constexpr std::uint64_t marker = 0x6e75727365646168;

  struct Part {
    std::string name;
    StateVisitor visitor;
  };

  [[nodiscard]] std::shared_ptr<StoredPlan> copy() const {
    return std::make_shared<StoredPlan>(*this);
  }

  bool visit_saved(const Group& group, const StateVisitor& visitor) const {
    return resumes_ && store_->load(group, visitor);
  }

  /// Leaves `archive` at the learner's state, and tells it that state's version.
  [[nodiscard]] static SavedRun<Use> read_run(Archive& archive) {
    std::uint64_t opening = 0;
    archive(opening);
    SavedRun<Use> run;
    if (opening == marker) {
      archive(run.version);
      require(run.version > 1 && run.version <= Archive::current_version, "state version ",
              run.version, " is unknown; this release reads up to ", Archive::current_version);
      archive(run.settings, run.parts);
    } else {
      run = Version1Reader<Use>(archive).read(opening);
    }
    archive.set_version(run.version);
    return run;
  }

  void load_parts_of(const SavedRun<Use>& saved) const {
    for (const Part& part : parts_) {
      saved.load_part(part.name, part.visitor);
    }
  }

  std::shared_ptr<CheckpointStore> store_;
  std::shared_ptr<void> lock_;
  SavedRun<Use> wanted_;
  std::vector<Part> parts_;
  bool resumes_ = true;
};

}  // namespace hades::detail
