// MSRC-21 in memory, and single runs on it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <hades/learn/bcfw.hpp>
#include <hades/learn/trace.hpp>
#include <hades/schedule/parse.hpp>
#include <hades/workflow/segmentation/task.hpp>

namespace hades::thesis {

using Path = std::filesystem::path;

/// The folders that the command line names.
struct Folders {
  Path data;
  Path output;
  Path feature_maps;  ///< Empty if none.
};

/// The level on which a visit ended, and what decoding it gave.
struct Decision {
  Visit visit;
  Attempt attempt;
  double seconds = 0;
};

/// Any schedule, which also appends its decisions to `log` if there is one.
struct Logged {
  using Shared = NamedSchedule::Shared;
  using State = NamedSchedule::State;

  NamedSchedule inner;
  std::vector<Decision>* log = nullptr;

  [[nodiscard]] int first_level(const Shared& shared, const State& state,
                                const Visit& visit) const {
    return inner.first_level(shared, state, visit);
  }
  [[nodiscard]] bool accepts(const Shared& shared, const State& state, const Visit& visit,
                             const Attempt& attempt) const {
    return inner.accepts(shared, state, visit, attempt);
  }
  void record(Shared& shared, State& state, const Visit& visit, Attempts attempts) const {
    inner.record(shared, state, visit, attempts);
    if (log != nullptr) {
      log->push_back({visit, attempts.back()});
    }
  }
};

inline constexpr double thesis_lambda = 1e-4;

/// Of the runs that compare accuracies and not times.
inline constexpr double accuracy_passes = 15;

/// One way to train. The defaults are the thesis's.
struct Method {
  std::string schedule = "flat";
  BcfwOptions options = BcfwOptions{.lambda = thesis_lambda}.textbook();
  SweepOptions sweeps{};
  std::vector<Decision>* log = nullptr;
};

[[nodiscard]] inline Stopping after_passes(double passes) {
  return {.gap = 0, .max_passes = passes};
}

[[nodiscard]] inline Stopping after_seconds(double seconds) {
  return {.gap = 0, .max_passes = 1e6, .time_limit = seconds};
}

/// The training and validation splits with one choice of features. Training takes one thread, and
/// the measures take all. Its measures refer to it, so it stays where it is.
class Experiment {
 public:
  explicit Experiment(const Path& folder, const SegmentationOptions& options = {},
                      std::vector<Path> feature_maps = {})
      : images_(LabelledImages::for_training(
            {folder / "train.txt"},
            {.feature_maps = std::move(feature_maps),
             .cache = std::filesystem::temp_directory_path() / "hades-bench-features"})),
        data_(read_segmentation_data(images_, options, threads_)),
        validation_(make_validation_measure(
            data_, LabelledImages({folder / "val.txt"}, images_.sources()), threads_)) {}

  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  [[nodiscard]] std::span<const GraphExample> examples() const { return data_.examples; }
  [[nodiscard]] const std::string& name(int example) const { return images_.files()[example].name; }
  [[nodiscard]] const GraphCrfOptions& model() const { return data_.problem.layout().options(); }

  [[nodiscard]] double primal(Weights w) const {
    return evaluate_primal(GraphCrf<>(model()), examples(), w, thesis_lambda, threads_).found;
  }
  [[nodiscard]] double training_accuracy(Weights w) const {
    const auto graph_of = [&](int index) -> auto& { return data_.examples[index].input.graph(); };
    return detail::pixel_accuracy(data_.problem, w, graph_of, data_.pixel_counts, threads_);
  }
  [[nodiscard]] double validation_accuracy(Weights w) const { return validation_(w); }

  /// Trains on `subset`, or on all examples if that is empty.
  Result train(Method method, const Stopping& stop, const Observer& observer = {},
               std::span<const GraphExample> subset = {}) const {
    method.options.stop = stop;
    const GraphCrf problem(model(), BeliefPropagation<float>(method.sweeps));
    return Bcfw(method.options, Logged{parse_schedule(method.schedule), method.log})
        .train(problem, subset.empty() ? examples() : subset, observer);
  }

 private:
  Threads threads_;
  LabelledImages images_;
  SegmentationData data_;
  Measure validation_;
};

}  // namespace hades::thesis
