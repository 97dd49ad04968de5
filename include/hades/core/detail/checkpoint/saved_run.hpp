// What a checkpoint says of its run, ahead of the learner's state: the version of that state, the
// settings by name, and named parts such as the trace so far.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/settings.hpp>

namespace hades::detail {

/// How every refusal of a sound checkpoint ends.
inline constexpr const char* start_afresh = "; to start afresh, remove it or name another";

/// What to add where a checkpoint of this version was made on other data.
[[nodiscard]] constexpr const char* other_data_advice(int version) {
  return version == 1
             ? ". If the files are the same, hades 0.2.0, which made it, may have misread them"
             : "";
}

struct SavedPart {
  std::string name;
  std::string bytes;

  void visit_state(Archive& archive) { archive(name, bytes); }
};

template <CompiledOnUse = void>
struct SavedRun {
  static constexpr std::size_t choosers = 3;

  int version = Archive::current_version;
  std::array<Settings, choosers> settings{};
  std::vector<SavedPart> parts{};

  Settings& settings_of(Chooser chooser) { return settings[static_cast<std::size_t>(chooser)]; }

  /// Settings of the same names give way.
  void set(Chooser chooser, const Settings& added) {
    Settings& all = settings_of(chooser);
    for (const Setting& setting : added) {
      std::erase_if(all, [&](const Setting& other) { return other.name == setting.name; });
      all.push_back(setting);
    }
  }

  void add_part(std::string name, const StateVisitor& visitor) {
    std::string bytes;
    Archive archive([&](std::string_view piece) { bytes += piece; });
    visitor(archive);
    parts.push_back({std::move(name), std::move(bytes)});
  }

  /// Does nothing if there is no such part.
  void load_part(std::string_view name, const StateVisitor& visitor) const {
    for (const SavedPart& part : parts) {
      if (part.name == name) {
        std::size_t offset = 0;
        const auto read = [&](std::span<char> piece) {
          offset += part.bytes.copy(piece.data(), piece.size(), offset);
        };
        Archive archive(read, part.bytes.size());
        archive.set_version(version);
        visitor(archive);
        archive.require_end();
      }
    }
  }

  /// Throws unless the run was made with each setting that `wanted` has.
  void require_settings_of(const SavedRun& wanted) const {
    for (std::size_t chooser = 0; chooser < choosers; ++chooser) {
      for (const Setting& setting : wanted.settings[chooser]) {
        const std::string* saved = find_setting(settings[chooser], setting.name);
        require(saved != nullptr || setting.value_if_absent,
                "the checkpoint is from another kind of run, which had no ", setting.name,
                start_afresh);
        const std::string& value = saved != nullptr ? *saved : *setting.value_if_absent;
        require(value == setting.value, "the checkpoint was made with ", setting.name, " '", value,
                "', not '", setting.value, "'",
                setting.name.starts_with("data") ? other_data_advice(version) : "", start_afresh);
      }
    }
  }

  /// Throws if the run was made with a setting that `wanted` knows nothing of.
  void require_no_settings_beyond(const SavedRun& wanted) const {
    for (std::size_t chooser = 0; chooser < choosers; ++chooser) {
      for (const Setting& setting : settings[chooser]) {
        require(find_setting(wanted.settings[chooser], setting.name) != nullptr,
                "the checkpoint is from another kind of run, which had ", setting.name, " '",
                setting.value, "'", start_afresh);
      }
    }
  }
};

}  // namespace hades::detail
