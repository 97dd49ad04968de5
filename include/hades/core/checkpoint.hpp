// Where and how often a learner saves its state, and the settings under which it may resume.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/group.hpp>

namespace hades {

/// Keeps one state per rank. Both calls are collective, and may call the visitor several times.
class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  /// Returns false, without visiting, if nothing has been saved. The visitor may stop early.
  virtual bool load(const Group& group, const StateVisitor& visitor) = 0;
  /// Replaces the state of all ranks or of none.
  virtual void save(const Group& group, const StateVisitor& visitor) = 0;
};

/// A choice that decides a run's bits, under the name that a refusal gives it.
struct Setting {
  std::string name;
  std::string value;

  Setting() = default;
  Setting(std::string name, std::string_view value) : name(std::move(name)), value(value) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Setting(std::string name, Number number) : name(std::move(name)) {
    if constexpr (std::same_as<Number, bool>) {
      value = number ? "on" : "off";
    } else {
      append(number);
    }
  }

  Setting(std::string name, const std::vector<double>& numbers) : name(std::move(name)) {
    for (const double number : numbers) {
      value += value.empty() ? "" : ",";
      append(number);
    }
    value = numbers.empty() ? "default" : value;
  }

  void visit_state(Archive& archive) { archive(name, value); }

 private:
  /// In the fewest digits that tell it from every other number.
  void append(auto number) {
    std::array<char, 32> digits{};
    value.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
};

using Settings = std::vector<Setting>;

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

  /// A checkpoint that also holds what `visitor` visits, ahead of the learner's state.
  [[nodiscard]] Checkpoint with(StateVisitor visitor) const {
    Checkpoint extended = *this;
    extended.preamble_.push_back(std::move(visitor));
    return extended;
  }

  /// A checkpoint that resumes only if it was saved with these settings.
  [[nodiscard]] Checkpoint with_settings(Settings settings) const {
    return with([settings = std::move(settings)](Archive& archive) {
      Settings saved = settings;
      archive(saved);
      require_same(saved, settings);
    });
  }

  /// A checkpoint that saves to the same place, but starts afresh.
  [[nodiscard]] Checkpoint afresh() const {
    Checkpoint fresh = *this;
    fresh.resumes_ = false;
    return fresh;
  }

  /// Returns whether there was a state to load.
  [[nodiscard]] bool load(const Group& group, const StateVisitor& visitor) const {
    return store_ && resumes_ && store_->load(group, whole(visitor));
  }

  void save(const Group& group, const StateVisitor& visitor) const {
    if (store_) {
      store_->save(group, whole(visitor));
    }
  }

  /// How every refusal of a sound checkpoint ends.
  static constexpr const char* remedy = "; to start afresh, remove it or name another";

 private:
  [[nodiscard]] StateVisitor whole(const StateVisitor& visitor) const {
    return [this, &visitor](Archive& archive) {
      for (const StateVisitor& part : preamble_) {
        part(archive);
      }
      visitor(archive);
    };
  }

  static void require_same(const Settings& saved, const Settings& wanted) {
    for (std::size_t index = 0; index < saved.size() || index < wanted.size(); ++index) {
      const bool comparable =
          index < saved.size() && index < wanted.size() && saved[index].name == wanted[index].name;
      require(comparable, "the checkpoint is from another kind of run", remedy);
      require(saved[index].value == wanted[index].value, "the checkpoint was made with ",
              saved[index].name, " '", saved[index].value, "', not '", wanted[index].value, "'",
              remedy);
    }
  }

  std::shared_ptr<CheckpointStore> store_;
  double interval_ = default_interval;
  std::vector<StateVisitor> preamble_;
  bool resumes_ = true;
};

}  // namespace hades
