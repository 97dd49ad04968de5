// Where and how often a learner saves its state, and the settings under which it may resume.
//
// A state is a marker, its version, a `SavedRun`, and then what the learner visits.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/detail/saved_run.hpp>
#include <hades/core/detail/saved_run_v1.hpp>
#include <hades/core/group.hpp>
#include <hades/core/settings.hpp>

namespace hades {

/// Keeps one state per rank. All calls are collective, and may call the visitor several times.
class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  /// Returns false, without visiting, if nothing has been saved. The visitor may stop early.
  virtual bool load(const Group& group, const StateVisitor& visitor) = 0;
  /// Replaces the state of all ranks or of none.
  virtual void save(const Group& group, const StateVisitor& visitor) = 0;
  /// Optional: keeps other runs out for as long as the result lives, or throws if one is in. A run
  /// may ask again while it holds an earlier result.
  virtual std::shared_ptr<void> lock(const Group& /*group*/) { return nullptr; }
};

/// What a learner's options hold. The default keeps nothing; `checkpoint_file` makes a real one.
class Checkpoint {
 public:
  static constexpr double default_interval = 60;

  Checkpoint() = default;

  /// `interval` is the training time between two saves, in seconds. A run also saves as it ends.
  explicit Checkpoint(std::shared_ptr<CheckpointStore> store, double interval = default_interval)
      : store_(std::move(store)), interval_(interval) {
    validate_interval(interval);
  }

  static void validate_interval(double interval) {
    require<OptionError>(interval >= 0, "the time between checkpoints must be at least 0, not ",
                         interval);
  }

  explicit operator bool() const { return store_ != nullptr; }
  [[nodiscard]] double interval() const { return interval_; }

  /// A checkpoint that resumes only if it was saved with these settings, in any order. One that it
  /// has under the same name gives way.
  [[nodiscard]] Checkpoint with_settings(const Settings& settings,
                                         detail::Chooser chooser = detail::Chooser::caller) const {
    Checkpoint extended = *this;
    Settings& all = extended.wanted_.settings_of(chooser);
    for (const Setting& setting : settings) {
      std::erase_if(all, [&](const Setting& other) { return other.name == setting.name; });
      all.push_back(setting);
    }
    return extended;
  }

  /// A checkpoint that also holds what `visitor` visits. A saved state that lacks a part of this
  /// name still resumes, without a call of `visitor`.
  [[nodiscard]] Checkpoint with_part(std::string name, StateVisitor visitor) const {
    Checkpoint extended = *this;
    extended.parts_.push_back({std::move(name), std::move(visitor)});
    return extended;
  }

  /// A checkpoint that saves to the same place, but starts afresh.
  [[nodiscard]] Checkpoint afresh() const {
    Checkpoint fresh = *this;
    fresh.resumes_ = false;
    return fresh;
  }

  /// A checkpoint that keeps other runs out of its store until it and its copies are gone.
  [[nodiscard]] Checkpoint locked(const Group& group) const {
    Checkpoint held = *this;
    held.lock_ = store_ ? store_->lock(group) : nullptr;
    return held;
  }

  /// The settings that the saved run was made with; nothing if there is none to resume.
  [[nodiscard]] std::optional<Settings> saved_settings(
      const Group& group, detail::Chooser chooser = detail::Chooser::caller) const {
    std::optional<Settings> settings;
    visit_saved(group,
                [&](Archive& archive) { settings = read_run(archive).settings_of(chooser); });
    return settings;
  }

  /// Loads the parts, but not the learner's state. Returns whether there was a state.
  [[nodiscard]] bool load_parts(const Group& group) const {
    return visit_saved(group, [this](Archive& archive) {
      const detail::SavedRun saved = read_run(archive);
      saved.require_settings_of(wanted_);
      load_parts_of(saved);
    });
  }

  /// Loads the parts and the learner's state. Returns whether there was a state.
  [[nodiscard]] bool load(const Group& group, const StateVisitor& learner) const {
    return visit_saved(group, [&](Archive& archive) {
      const detail::SavedRun saved = read_run(archive);
      saved.require_settings_of(wanted_);
      saved.require_no_settings_beyond(wanted_);
      load_parts_of(saved);
      learner(archive);
      archive.require_end();
    });
  }

  void save(const Group& group, const StateVisitor& learner) const {
    if (!store_) {
      return;
    }
    detail::SavedRun run = wanted_;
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

  bool visit_saved(const Group& group, const StateVisitor& visitor) const {
    return store_ && resumes_ && store_->load(group, visitor);
  }

  /// Leaves `archive` at the learner's state, and tells it that state's version.
  [[nodiscard]] static detail::SavedRun read_run(Archive& archive) {
    std::uint64_t opening = 0;
    archive(opening);
    detail::SavedRun run;
    if (opening == marker) {
      archive(run.version);
      require(run.version > 1 && run.version <= Archive::current_version, "state version ",
              run.version, " is unknown; this release reads up to ", Archive::current_version);
      archive(run.settings, run.parts);
    } else {
      run = detail::Version1Reader(archive).read(opening);
    }
    archive.set_version(run.version);
    return run;
  }

  void load_parts_of(const detail::SavedRun& saved) const {
    for (const Part& part : parts_) {
      saved.load_part(part.name, part.visitor);
    }
  }

  std::shared_ptr<CheckpointStore> store_;
  std::shared_ptr<void> lock_;
  double interval_ = default_interval;
  detail::SavedRun wanted_;
  std::vector<Part> parts_;
  bool resumes_ = true;
};

}  // namespace hades
