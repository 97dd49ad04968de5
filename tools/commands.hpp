// The verbs of the hades command and their arguments.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <hades/workflow/train.hpp>

namespace hades::cli {

using Path = std::filesystem::path;

/// What `train` and `compare` take for every KIND.
struct DataArguments {
  std::vector<Path> data;
  Path validation;   ///< Empty if none.
  Path start_from;   ///< An old model, or empty.
  std::string loss;  ///< Empty for the KIND's default.
  bool no_bias = false;
  int threads = 0;
  bool likelihood = false;  ///< Whether the solver trains by likelihood, which has no loss.
  Group group;              ///< Each rank loads its share.
};

/// Loaded training data. It owns all that `task` refers to.
struct LoadedTask {
  TrainingTask task;
  std::function<void(const Result&, const Path& model)> save;
  std::vector<Path> inputs{};   ///< The files that the data lists lead to. No output may be one.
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
  bool json = false;
};

struct CompareArguments : TrainArguments {
  std::vector<std::string> schedules{"flat", "bare", "stubr+rpl", "adaptive"};
  int seeds = 3;
};

void run_train(const TrainArguments& arguments, const Loader& load);
void run_compare(const CompareArguments& arguments, const Loader& load);

/// What `predict` and `eval` take for every kind of model.
struct ModelArguments {
  Path model;
  Path data;
  Path output;  ///< This and the next two are of `predict`.
  Path probabilities;
  bool max_marginal = false;
  int threads = 0;
  bool json = false;
};

}  // namespace hades::cli
