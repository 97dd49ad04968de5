// The tuning options of a learner, which change how its objective is solved and not the objective.
// A later release may choose other defaults for them, so a resumed run takes those that were left
// at their defaults from its checkpoint.
#pragma once

#include <concepts>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

#include <hades/core/checkpoint.hpp>

namespace hades::detail {

/// `for_each_tuning_option(visit)` calls visit(the setting's name, a pointer to the member).
template <class Options>
concept Tunable = requires { Options::for_each_tuning_option([](const char*, auto) {}); };

template <class Value>
concept NamedEnum = std::is_enum_v<Value> && requires(Value value) { names_of(value); };

template <class Value>
[[nodiscard]] Setting setting_for(const char* name, Value value) {
  if constexpr (NamedEnum<Value>) {
    return {name, names_of(value)[static_cast<int>(value)]};
  } else {
    return {name, value};
  }
}

/// Leaves `value` as it is unless `text` is what a Setting makes of one. The comparison of the
/// settings then refuses the checkpoint.
template <class Value>
void read_setting(const std::string& text, Value& value) {
  if constexpr (NamedEnum<Value>) {
    for (int number = 0; number < std::ssize(names_of(value)); ++number) {
      value = names_of(value)[number] == text ? static_cast<Value>(number) : value;
    }
  } else if constexpr (std::same_as<Value, bool>) {
    value = text == "on" || (value && text != "off");
  } else if constexpr (std::same_as<Value, std::string>) {
    value = text;
  } else {
    std::istringstream digits(text);
    digits.imbue(std::locale::classic());
    Value read{};
    value = digits >> read ? read : value;
  }
}

/// Appends the tuning options to `settings`. None changes what a state means, so a checkpoint that
/// lacks one resumes with any value.
template <Tunable Options>
[[nodiscard]] Settings with_tuning(Settings settings, const Options& options) {
  Options::for_each_tuning_option([&](const char* name, auto member) {
    const Setting setting = setting_for(name, options.*member);
    settings.push_back(setting.if_absent(setting.value));
  });
  return settings;
}

/// Gives each tuning option that is at its default the value that `checkpoint` was made with.
template <Tunable Options>
void take_saved_tuning(Options& options, const Checkpoint& checkpoint, const Group& group) {
  if (const std::optional<Settings> saved = checkpoint.saved_settings(group, Chooser::learner)) {
    const Options usual;
    Options::for_each_tuning_option([&](const char* name, auto member) {
      const std::string* value = find_setting(*saved, name);
      if (value != nullptr && options.*member == usual.*member) {
        read_setting(*value, options.*member);
      }
    });
  }
}

/// A learner's options for one run, which holds their checkpoint for as long as they live.
template <Tunable Options>
[[nodiscard]] Options options_for_run(Options options, const Group& group) {
  if (options.checkpoint) {
    options.checkpoint = options.checkpoint.locked(group);
    take_saved_tuning(options, options.checkpoint, group);
    options.validate();
  }
  return options;
}

}  // namespace hades::detail
