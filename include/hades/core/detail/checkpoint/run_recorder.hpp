// Turns a learner's description of its run into settings, and the identities of its examples.
#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/detail/checkpoint/example_identity.hpp>
#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/detail/digest.hpp>
#include <hades/core/settings.hpp>

namespace hades::detail {

template <CompiledOnUse Use = void>
class RunRecorder final : public RunDescription {
 public:
  /// `saved` are the learner's settings in the checkpoint, if there is one.
  explicit RunRecorder(Settings saved) : saved_(std::move(saved)) {}

  Settings settings;
  std::vector<ExampleIdentity<Use>> identities;

  void text(const char* name, std::string_view value) override {
    settings.emplace_back(name, value);
  }
  void count(const char* name, std::uint64_t value) override { settings.emplace_back(name, value); }
  void numbers(const char* name, std::span<const double> values) override {
    settings.emplace_back(name, std::vector(values.begin(), values.end()));
  }
  void digest(const char* name, std::span<const std::byte> bytes) override {
    settings.push_back(digest_setting(name, bytes));
  }

  void size_of(const char* name, StateRef state) override {
    std::size_t size = 0;
    Archive counter([&](std::string_view bytes) { size += bytes.size(); });
    state(counter);
    add_if_saved({name, size});
  }

  void examples(int own, FunctionRef<void(ExampleRecorder)> record_all) override {
    identities.resize(own);
    record_all([this](int index, const ExampleView& example) {
      identities[index] = ExampleIdentity<Use>(example);
    });
  }

  void tuning(const char* name, int& value, int usual) override { tune(name, value, usual); }
  void tuning(const char* name, double& value, double usual) override { tune(name, value, usual); }
  void tuning(const char* name, bool& value, bool usual) override { tune(name, value, usual); }

 private:
  int choice(const char* name, int value, int usual,
             std::span<const std::string_view> names) override {
    const std::string* saved = value == usual ? find_setting(saved_, name) : nullptr;
    for (int number = 0; saved != nullptr && number < std::ssize(names); ++number) {
      value = names[number] == *saved ? number : value;
    }
    add_if_saved({name, names[value]});
    return value;
  }

  template <class Value>
  void tune(const char* name, Value& value, Value usual) {
    if (const std::string* saved = find_setting(saved_, name); saved != nullptr && value == usual) {
      read_setting(*saved, value);
    }
    add_if_saved({name, value});
  }

  /// Adds a setting that is compared only with a checkpoint that has it.
  void add_if_saved(const Setting& setting) {
    settings.push_back(setting.if_absent(setting.value));
  }

  Settings saved_;
};

}  // namespace hades::detail
