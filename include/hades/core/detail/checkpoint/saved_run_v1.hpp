// Reads the opening of a state of version 1, which has no marker and names neither its choosers nor
// its parts. They follow from the settings, in this order, where brackets mean optional:
//
//   the caller's settings, in any number of groups
//   [the job's settings, the trace, and unless the solver is bcfw the finished stages]
//   [solver = piecewise, and its finished stages]
//   [BCFW's solver and schedule]
//   the data's size and dimension, and four numbers per example
//   the learner's options, and for BCFW the finished stages
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <hades/core/detail/checkpoint/saved_run.hpp>

namespace hades::detail {

template <CompiledOnUse Use = void>
class Version1Reader {
 public:
  explicit Version1Reader(Archive& archive) : archive_(archive) {}

  /// `first_count` is the number of settings in the first group, which has been read already.
  [[nodiscard]] SavedRun<Use> read(std::uint64_t first_count) && {
    Settings group = read_group(first_count);
    for (; find_setting(group, "data of size") == nullptr; group = read_group(read_count())) {
      take_opening_group(group);
    }
    add(Chooser::learner, group);
    start_part("examples");
    copy_array(example_bytes);

    group = read_group(read_count());
    add(Chooser::learner, group);
    if (find_setting(group, "proximal term") != nullptr) {
      copy_stages("lambda path");
    }
    resolve_default_lambda();
    return std::move(run_);
  }

 private:
  static constexpr std::size_t example_bytes = 16;
  static constexpr std::size_t level_bytes = 24;
  static constexpr std::size_t trace_row_bytes = 42;  ///< Before its levels.
  static constexpr std::size_t result_bytes = 39;     ///< Between its weights and its levels.

  void take_opening_group(const Settings& group) {
    const auto has = [&](std::string_view name) { return find_setting(group, name) != nullptr; };
    const std::string solver = has("solver") ? *find_setting(group, "solver") : "";
    if (has("textbook mode")) {
      add(Chooser::job, group);
      copy_trace();
      if (solver != "bcfw") {
        copy_stages("lambdas in turn");
      }
    } else if (solver == "piecewise") {
      add(Chooser::learner, {{"piecewise training", true}});
      copy_stages("piecewise stages");
    } else if (solver == "bcfw" || solver == "codbcfw" || has("schedule state of size")) {
      add(Chooser::learner, group);
    } else {
      add(Chooser::caller, group);
    }
  }

  /// Leaves out what says nothing today: a size in memory, and a batch size that was left open.
  void add(Chooser chooser, const Settings& group) {
    for (const Setting& setting : group) {
      const bool is_void = setting.name == "schedule state of size" ||
                           (setting.name == "batch size" && setting.value == "0");
      if (!is_void || chooser != Chooser::learner) {
        run_.settings_of(chooser).push_back(setting);
      }
    }
  }

  void resolve_default_lambda() {
    const std::string* used = find_setting(run_.settings_of(Chooser::learner), "lambda");
    for (Setting& setting : run_.settings_of(Chooser::job)) {
      if (setting.name == "lambda" && setting.value == "default" && used != nullptr) {
        setting.value = *used;
      }
    }
  }

  std::uint64_t read_count() { return archive_.length(0); }

  Settings read_group(std::uint64_t count) {
    Settings group;
    while (group.size() < count) {
      archive_(group.emplace_back());
    }
    return group;
  }

  void copy_trace() {
    start_part("trace");
    for (std::size_t rows = copy_count(trace_row_bytes); rows > 0; --rows) {
      copy(trace_row_bytes);
      copy_array(level_bytes);
    }
  }

  void copy_stages(std::string name) {
    start_part(std::move(name));
    for (std::size_t results = copy_count(result_bytes); results > 0; --results) {
      copy_array(sizeof(double));
      copy(result_bytes);
      copy_array(level_bytes);
    }
  }

  void start_part(std::string name) { run_.parts.push_back({std::move(name), {}}); }

  void copy_array(std::size_t item_bytes) { copy(copy_count(item_bytes) * item_bytes); }

  std::size_t copy_count(std::size_t item_bytes) {
    const std::uint64_t count = archive_.length(0, item_bytes);
    run_.parts.back().bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
    return count;
  }

  void copy(std::size_t size) {
    std::string& bytes = run_.parts.back().bytes;
    bytes.resize(bytes.size() + size);
    archive_.elements(std::span(bytes).last(size));
  }

  Archive& archive_;
  SavedRun<Use> run_{.version = 1};
};

}  // namespace hades::detail
