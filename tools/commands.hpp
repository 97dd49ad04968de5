// The verbs of the hades command and their arguments.
#pragma once

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hades/workflow/output_guard.hpp>
#include <hades/workflow/train.hpp>

namespace hades::cli {

using Path = std::filesystem::path;

/// What `train` and `compare` take for every KIND.
struct DataArguments {
  std::vector<Path> data;
  Path validation;   ///< Empty if none.
  Path start_from;   ///< An old model, or empty.
  std::string loss;  ///< Empty for the KIND's default.
  bool bias = true;
  int threads = 0;
  bool likelihood = false;          ///< Whether the solver trains by likelihood, which has no loss.
  Group group;                      ///< Each rank loads its share.
  std::set<std::string> given;      ///< The long names of the options on the command line.
  std::optional<Settings> resumed;  ///< The KIND's choices in the run that is being resumed.

  /// Sets an option that the command line leaves out to a checkpoint's value, if there is one.
  void take_unless_given(const std::string& flag, const std::string* saved, auto& option) const {
    if (saved != nullptr && !given.contains(flag)) {
      detail::read_setting(*saved, option);
    }
  }
};

/// What a verb reads.
struct Inputs {
  std::vector<Path> files{};    ///< Those that the user has named, and class lists.
  std::vector<Path> folders{};  ///< Those that hold images and labels.

  /// A guard that keeps outputs off these and the `named` files.
  [[nodiscard]] OutputGuard guard(bool force, const std::vector<Path>& named) const {
    OutputGuard guard(force);
    std::ranges::for_each(named, [&](const Path& file) { guard.spare(file); });
    std::ranges::for_each(files, [&](const Path& file) { guard.spare(file); });
    std::ranges::for_each(folders, [&](const Path& folder) { guard.spare_folder(folder); });
    return guard;
  }
};

/// Loaded training data. It owns all that `task` refers to.
struct LoadedTask {
  TrainingTask task;
  std::function<void(const Result&, const Path& model)> save;
  Inputs inputs{};
  Settings settings{};          ///< The KIND's choices that a checkpoint must share.
  std::vector<double> start{};  ///< From `start_from`.
};

/// Loads the data of one KIND, with that KIND's own options bound.
using Loader = std::function<LoadedTask(const DataArguments&)>;

struct TrainArguments {
  DataArguments data;
  TrainingOptions options;
  Path output;
  Path checkpoint;  ///< Empty if none.
  double checkpoint_every = Checkpoint::default_interval;
  bool force = false;
  bool json = false;

  [[nodiscard]] OutputGuard guard(const Inputs& inputs) const {
    OutputGuard guard = inputs.guard(force, data.data);
    guard.spare(data.validation);
    return guard;
  }
};

struct CompareArguments : TrainArguments {
  std::vector<std::string> schedules{"flat", "bare", "stubr+rpl", "adaptive"};
  int seeds = 3;
};

/// Standard output, unless one of a verb's `outputs` goes there.
[[nodiscard]] inline std::FILE* summary_stream(const std::vector<Path>& outputs) {
  const auto takes_it = [](const Path& path) {
    return detail::descriptor_of(path) == STDOUT_FILENO;
  };
  return std::ranges::any_of(outputs, takes_it) ? stderr : stdout;
}

/// Returns the exit status, which is not 0 if a signal cancelled the run.
int run_train(TrainArguments arguments, const Loader& load);
void run_compare(const CompareArguments& arguments, const Loader& load);

/// What `predict` and `eval` take for every kind of model.
struct ModelArguments {
  Path model;
  Path data;
  Path output;  ///< This and the next two are of `predict`.
  Path probabilities;
  bool max_marginal = false;
  int threads = 0;
  bool force = false;
  bool json = false;

  [[nodiscard]] OutputGuard guard(const Inputs& inputs = {}) const {
    return inputs.guard(force, {model, data});
  }
};

}  // namespace hades::cli
