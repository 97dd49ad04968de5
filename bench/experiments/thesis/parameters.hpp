// The experiments that vary one thing: hierarchy, pairwise terms, features, sweeps, cache, lambda
// and sample fraction.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "experiment.hpp"
#include "races.hpp"
#include "table.hpp"

namespace hades::thesis {

[[nodiscard]] inline std::string accuracies(const Experiment& experiment, Weights w) {
  return concatenate(percent(experiment.training_accuracy(w)), " / ",
                     percent(experiment.validation_accuracy(w)));
}

inline void print_timed_head(const std::string& varied, const std::string& title) {
  print_head(title, {varied, "Schedule", "Passes in 1 s", "Primal", "Training / validation"});
}

inline void print_timed_row(const std::string& name, const Experiment& experiment,
                            const Method& method) {
  const Result result = experiment.train(method, after_seconds(1));
  print_row({name, method.schedule, decimal(result.passes, 0), decimal(result.primal, 4),
             accuracies(experiment, result.weights)});
}

inline void print_accuracy_head(const std::string& varied) {
  print_head(concatenate("Training / validation accuracy after ", accuracy_passes, " passes"),
             {varied, "flat", "bare"});
}

inline void print_accuracy_row(const std::string& name, const Experiment& experiment,
                               Method method = {}) {
  std::vector<std::string> cells{name};
  for (const char* schedule : {"flat", "bare"}) {
    method.schedule = schedule;
    const Result result = experiment.train(method, after_passes(accuracy_passes));
    cells.push_back(accuracies(experiment, result.weights));
  }
  print_row(cells);
}

/// The mean time of one decoding on each level, finest first, in a run that climbs them all.
[[nodiscard]] inline std::vector<double> decoding_microseconds(const Experiment& experiment,
                                                               Method method) {
  method.schedule = "fixs=1";
  method.options.time_levels = true;
  const int levels = experiment.examples().front().input.hierarchy().level_count();
  std::vector<double> microseconds;
  for (const LevelUse& use : experiment.train(method, after_passes(levels + 1)).levels) {
    microseconds.push_back(1e6 * use.seconds / use.calls);
  }
  return microseconds;
}

inline void hierarchy_section(const Folders& folders) {
  const Experiment slic(folders.data);
  const Experiment quadtree(folders.data, {.features = {.quantizer = "quadtree"}});
  print_timed_head("Hierarchy", "Flat against hierarchical");
  for (const auto& [name, experiment] : {std::pair{"SLIC", &slic}, {"quadtree", &quadtree}}) {
    for (const char* schedule : {"flat", "bare", "stubr+rpl"}) {
      print_timed_row(name, *experiment, {schedule});
    }
  }
  print_head("Time to 75% training accuracy on the quadtree", {"Schedule", "ms"});
  for (const char* schedule : {"flat", "bare"}) {
    print_row({schedule, time_to_accuracy(quadtree, {schedule})});
  }
}

inline void pairwise_section(const Folders& folders) {
  const Experiment pairwise(folders.data);
  const Experiment unary(folders.data, {.unary_only = true});
  const std::vector models{std::pair{"pairwise", &pairwise}, {"unary only", &unary}};
  print_accuracy_head("Model");
  for (const auto& [name, experiment] : models) {
    print_accuracy_row(name, *experiment);
  }
  print_head("Decoding time", {"Model", "µs per level, finest first"});
  for (const auto& [name, experiment] : models) {
    std::string times;
    for (const double microseconds : decoding_microseconds(*experiment, {})) {
      times += (times.empty() ? "" : ", ") + decimal(microseconds, 1);
    }
    print_row({name, times});
  }
}

inline void features_section(const Folders& folders) {
  const std::vector<std::vector<std::string>> additions{
      {"colour"}, {"context"}, {"textons", "gradients"}, {"position", "scene"}};
  SegmentationOptions options;
  options.features.groups.clear();
  print_accuracy_head("Features");
  for (const std::vector<std::string>& groups : additions) {
    std::string name;
    for (const std::string& group : groups) {
      name += (options.features.groups.empty() ? "" : " + ") + group;
      options.features.groups.push_back(group);
    }
    print_accuracy_row(name, Experiment(folders.data, options));
  }
  if (!folders.feature_maps.empty()) {
    print_accuracy_row(" + feature maps", Experiment(folders.data, {}, {folders.feature_maps}));
  }
}

/// Without a tolerance, belief propagation stops early only if a sweep changes nothing.
inline void sweeps_section(const Folders& folders) {
  const Experiment experiment(folders.data);
  print_head("Sweeps of belief propagation", {"Sweeps", "flat, ms to 75%", "bare, ms to 75%",
                                              "Finest decoding, µs", "flat, validation"});
  for (const int sweeps : {20, 40, 80}) {
    const Method flat{.sweeps = {.max_sweeps = sweeps, .tolerance = 0}};
    const Method bare{.schedule = "bare", .sweeps = flat.sweeps};
    const Result result = experiment.train(flat, after_passes(accuracy_passes));
    print_row({concatenate(sweeps), time_to_accuracy(experiment, flat),
               time_to_accuracy(experiment, bare),
               decimal(decoding_microseconds(experiment, flat).front(), 0),
               percent(experiment.validation_accuracy(result.weights))});
  }
}

inline void cache_section(const Folders& folders) {
  const Experiment experiment(folders.data);
  print_timed_head("Cache", "A cache of 10 outputs");
  for (const char* schedule : {"flat", "bare"}) {
    Method method{schedule};
    print_timed_row("none", experiment, method);
    method.options.cache_size = 10;
    print_timed_row("steps between outputs", experiment, method);
    method.options.reuse_outputs = true;
    print_timed_row("also skips the oracle", experiment, method);
  }
}

inline void lambda_section(const Folders& folders) {
  const Experiment experiment(folders.data);
  print_accuracy_head("λ");
  for (const double lambda : {1e-2, 1e-3, 1e-4, 1e-5, 1e-6}) {
    Method method;
    method.options.lambda = lambda;
    print_accuracy_row(concatenate(lambda), experiment, method);
  }
}

inline void fraction_section(const Folders& folders) {
  constexpr int rounds = 5;
  const Experiment experiment(folders.data);
  print_head("Training / validation accuracy of flat",
             {"Sample fraction", concatenate(rounds, " rounds"), concatenate(rounds, " passes")});
  for (const double fraction : {0.1, 0.2, 0.4, 1.0}) {
    Method method;
    method.options.sample_fraction = fraction;
    const auto after = [&](double passes) {
      return accuracies(experiment, experiment.train(method, after_passes(passes)).weights);
    };
    print_row({concatenate(fraction), after(rounds * fraction), after(rounds)});
  }
}

}  // namespace hades::thesis
