// The options of a training job whose learner and schedule are chosen by name.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/exec/threads.hpp>
#include <hades/learn/bcfw_options.hpp>
#include <hades/learn/lbfgs_options.hpp>
#include <hades/learn/options.hpp>
#include <hades/learn/sharding.hpp>
#include <hades/schedule/parse.hpp>

namespace hades {

enum class SolverId { bcfw, cutting_plane, subgradient, perceptron, lbfgs };

/// By SolverId.
inline constexpr std::array<std::string_view, 5> solver_names{"bcfw", "cutting-plane",
                                                              "subgradient", "perceptron", "lbfgs"};
inline constexpr std::array<std::string_view, 3> objective_names{"likelihood", "pseudolikelihood",
                                                                 "piecewise"};

/// What suits a kind of problem, for the options that the user leaves open.
struct TrainingDefaults {
  double lambda = 0.01;
  double gap = 0.01;
  double max_passes = 1000;
  double likelihood_lambda = 0.01;
  double likelihood_gap = 1e-5;
};

struct TrainingOptions {
  std::string solver = "bcfw";
  /// Several need a validation set, on which the best is chosen.
  std::vector<double> lambdas{};
  /// Giving either gap turns off the default gap and the default limit on passes.
  std::optional<double> gap{};
  std::optional<double> absolute_gap{};
  std::optional<double> max_passes{};
  double time_limit = 0;
  detail::StopToken stop_token{};  ///< As `Stopping::token`.
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 means all cores.
  /// Weights to start from, in the task's numbering; empty means zero.
  std::vector<double> start{};
  Checkpoint checkpoint{};

  // These are for `bcfw` alone.
  std::optional<std::string> schedule{};  ///< "adaptive", or "flat" with `textbook`.
  bool textbook = false;
  std::optional<double> sample_fraction{};
  std::optional<int> batch_size{};
  std::optional<int> cache_size{};
  bool time_levels = false;
  std::optional<int> shards{};  ///< By default, one per rank.
  /// "line-search", "add" or "average"; by default the last with `textbook` or `beta`.
  std::optional<std::string> merge{};
  std::optional<double> beta{};

  // These are for `lbfgs` alone.
  std::string objective = "likelihood";  ///< One of `objective_names`.
  double l1 = 0;

  std::filesystem::path trace{};  ///< A CSV file to write, if not empty.

  /// Throws an OptionError if `solver` names none.
  [[nodiscard]] SolverId solver_id() const {
    const auto name = std::ranges::find(solver_names, solver);
    require<OptionError>(name != solver_names.end(), "unknown solver '", solver, "'");
    return static_cast<SolverId>(name - solver_names.begin());
  }

  [[nodiscard]] bool uses_bcfw() const { return solver_id() == SolverId::bcfw; }
  [[nodiscard]] bool uses_likelihood() const { return solver_id() == SolverId::lbfgs; }
  [[nodiscard]] bool has_bound() const {
    return solver_id() != SolverId::subgradient && solver_id() != SolverId::perceptron;
  }

  [[nodiscard]] std::vector<double> lambdas_or(const TrainingDefaults& defaults) const {
    // Given its neighbours' labels a node is easy, so the same lambda would underfit its features.
    const double relief = objective == "pseudolikelihood" ? 0.3 : 1;
    const double usual = uses_likelihood() ? relief * defaults.likelihood_lambda : defaults.lambda;
    return lambdas.empty() ? std::vector{usual} : lambdas;
  }

  [[nodiscard]] Stopping stopping(const TrainingDefaults& defaults) const {
    const bool gap_given = gap || absolute_gap;
    const double usual_gap = uses_likelihood() ? defaults.likelihood_gap : defaults.gap;
    Stopping stop{.gap = gap.value_or(gap_given || !has_bound() ? 0 : usual_gap),
                  .absolute_gap = absolute_gap.value_or(0),
                  .max_passes = defaults.max_passes,
                  .time_limit = time_limit,
                  .token = stop_token};
    if ((gap_given && stop.wants_gap()) || time_limit > 0) {
      stop.max_passes = 1e6;
    } else if (!has_bound()) {
      stop.max_passes = 20;
    } else if (solver_id() == SolverId::cutting_plane) {
      stop.max_passes *= 10;  // It steps once a pass.
    }
    stop.max_passes = max_passes.value_or(stop.max_passes);
    return stop;
  }

  [[nodiscard]] NamedSchedule named_schedule() const {
    return parse_schedule(schedule.value_or(textbook ? "flat" : "adaptive"));
  }

  [[nodiscard]] BcfwOptions bcfw(const TrainingDefaults& defaults) const {
    BcfwOptions options{.stop = stopping(defaults), .seed = seed, .time_levels = time_levels};
    if (textbook) {
      options = options.textbook();
    }
    options.start = start;
    options.checkpoint = checkpoint;
    options.sample_fraction = sample_fraction.value_or(options.sample_fraction);
    options.batch_size = batch_size.value_or(options.batch_size);
    options.cache_size = cache_size.value_or(options.cache_size);
    return options;
  }

  [[nodiscard]] Sharding sharding() const {
    Sharding cut{.shards = shards.value_or(0),
                 .beta = beta.value_or(1),
                 .short_rounds = !textbook && !sample_fraction};
    if (merge) {
      constexpr auto merge_names = names_of(Merge{});
      const auto name = std::ranges::find(merge_names, *merge);
      require<OptionError>(name != merge_names.end(), "the merge is '", *merge,
                           "', expected line-search, add or average");
      cut.merge = static_cast<Merge>(name - merge_names.begin());
    } else if (textbook || beta) {
      cut.merge = Merge::average;
    }
    return cut;
  }

  /// The learner's settings for those tuning options that are set here.
  [[nodiscard]] Settings given_tuning() const {
    Settings settings;
    const auto add = [&](const char* name, const auto& option) {
      if (option) {
        settings.push_back(Setting(name, *option).if_absent(*option));
      }
    };
    add("sample fraction", sample_fraction);
    add("batch size", batch_size == 0 ? std::nullopt : batch_size);
    add("cache size", cache_size);
    add("merge", merge);
    add("beta", beta);
    return settings;
  }

  /// Throws an OptionError for all that can be told without the data.
  void validate(const Group& group = {}) const {
    const SolverId id = solver_id();
    std::ranges::for_each(lambdas, detail::validate_lambda);
    require<OptionError>(lambdas.size() <= 1 || trace.empty(), "a trace needs a single lambda");
    require<OptionError>(has_bound() || !stopping({}).wants_gap(), "the ", solver,
                         " solver has no lower bound, so it cannot stop at a gap");
    const bool tunes_bcfw = schedule || textbook || sample_fraction || batch_size || cache_size;
    require<OptionError>(
        uses_bcfw() || !tunes_bcfw, "the ", solver,
        " solver takes no schedule, textbook mode, sample fraction, batch size or cache size");
    require<OptionError>(uses_bcfw() || !(shards || merge || beta), "the ", solver,
                         " solver takes no shards, merge or beta");
    require<OptionError>(id != SolverId::cutting_plane || start.empty(),
                         "the cutting-plane solver cannot start from weights");
    sharding().validate(group);
    require<OptionError>(std::ranges::count(objective_names, objective) == 1, "the objective is '",
                         objective, "', expected likelihood, pseudolikelihood or piecewise");
    require<OptionError>(uses_likelihood() || (l1 == 0 && objective == "likelihood"), "the ",
                         solver, " solver takes no L1 term or objective; those are for lbfgs");
    LbfgsOptions{.l1 = l1}.validate();
    Threads::validate(threads);
    static_cast<void>(named_schedule());
    bcfw({}).validate();
  }
};

}  // namespace hades
