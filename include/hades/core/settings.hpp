// The choices of a run as named text, which a checkpoint keeps and compares.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/archive.hpp>

namespace hades {

/// A choice that decides a run's bits, under the name that a refusal gives it.
struct Setting {
  std::string name;
  std::string value;
  /// What a checkpoint that lacks this setting was made with. Without it, such a one is refused.
  std::optional<std::string> value_if_absent{};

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
  }

  /// For a setting that is newer than some checkpoints: `former` is the value that they had.
  [[nodiscard]] Setting if_absent(const auto& former) const {
    Setting setting = *this;
    setting.value_if_absent = Setting(name, former).value;
    return setting;
  }

  void visit_state(Archive& archive) { archive(name, value); }

 private:
  /// In the fewest digits that tell it from every other number.
  void append(auto number) {
    std::array<char, 32> digits{};
    char* const first = digits.data();
    value.append(first, std::to_chars(first, first + digits.size(), number).ptr);
  }
};

using Settings = std::vector<Setting>;

namespace detail {

/// The value of the setting with this name, or null.
[[nodiscard]] inline const std::string* find_setting(const Settings& settings,
                                                     std::string_view name) {
  for (const Setting& setting : settings) {
    if (setting.name == name) {
      return &setting.value;
    }
  }
  return nullptr;
}

/// Leaves `value` as it is unless `text` is what a Setting makes of one. The comparison of the
/// settings then refuses the checkpoint.
template <class Value>
  requires std::is_arithmetic_v<Value> || std::same_as<Value, std::string>
void read_setting(const std::string& text, Value& value) {
  if constexpr (std::same_as<Value, bool>) {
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

/// Who made a choice. Each has names of its own, so a user's "lambda" is not the learner's.
enum class Chooser {
  caller = 0,   ///< The program that made the checkpoint.
  job = 1,      ///< `train`, which picks a learner by name.
  learner = 2,  ///< `Bcfw`, `Lbfgs` and so on.
};

}  // namespace detail

}  // namespace hades
