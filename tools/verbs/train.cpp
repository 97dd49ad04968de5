// hades train
#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <hades/workflow/detail/same_copies.hpp>

#include "commands.hpp"
#include "verbs/interrupt.hpp"
#include "verbs/progress.hpp"
#include "verbs/train_summary.hpp"

namespace hades::cli {
namespace {

/// Where the model of a cancelled run goes, so that it replaces no finished one; empty for nowhere.
Path place_for_unfinished(const Path& output) {
  if (detail::is_stream(output)) {
    return {};
  }
  return detail::has_content(output) ? Path(output.string() + ".unfinished") : output;
}

/// `inputs` is what the data's options and lists lead to, as far as that is known.
void check_outputs(const TrainArguments& arguments, const Inputs& inputs) {
  OutputGuard guard = arguments.guard(inputs);
  // The new model may replace the one that it starts from, unless a resumed run will need that.
  const Path& old = arguments.data.start_from;
  if (!arguments.checkpoint.empty()) {
    guard.spare(old);
  }
  guard.claim(arguments.output, OutputSort::model());
  if (const Path beside = place_for_unfinished(arguments.output); beside != arguments.output) {
    guard.claim(beside, OutputSort::model());
  }
  guard.spare(old);
  guard.claim(arguments.options.trace, OutputSort::trace());
  // Resuming reads it first, and says best why it is no checkpoint.
  guard.claim(arguments.checkpoint, {"checkpoint", [](const Path& /*any*/) { return true; }});
}

/// Locks the checkpoint, and gives the options that the command line leaves out the values that it
/// was made with. The loader of the KIND and `train` do so for theirs.
void open_checkpoint(TrainArguments& arguments) {
  const Group& group = arguments.data.group;
  TrainingOptions& options = arguments.options;
  const Path& path = arguments.checkpoint;
  options.checkpoint = checkpoint_file(path, arguments.checkpoint_every).locked(group);
  const bool is_foreign =
      group.leads() && detail::has_content(path) && !detail::is_checkpoint_file(path);
  if (arguments.force && group.total(is_foreign ? 1 : 0) > 0) {
    options.checkpoint = options.checkpoint.afresh();
  }
  arguments.data.resumed = options.checkpoint.saved_settings(group);
  if (!arguments.data.resumed) {
    return;
  }
  fmt::print(stderr, "resuming from {}; options that are left out take its values\n",
             path.string());
  const Settings job = options.checkpoint.saved_settings(group, detail::Chooser::job).value();
  const Settings learner =
      options.checkpoint.saved_settings(group, detail::Chooser::learner).value();
  const DataArguments& data = arguments.data;
  data.take_unless_given("--solver", detail::find_setting(job, "solver"), options.solver);
  data.take_unless_given("--seed", detail::find_setting(learner, "seed"), options.seed);
  if (options.uses_likelihood()) {
    data.take_unless_given("--objective", detail::find_setting(job, "objective"),
                           options.objective);
    data.take_unless_given("--l1", detail::find_setting(learner, "l1"), options.l1);
  } else if (options.uses_bcfw()) {
    data.take_unless_given("--textbook", detail::find_setting(job, "textbook mode"),
                           options.textbook);
  }
  data.take_unless_given("--loss", detail::find_setting(*data.resumed, "loss"),
                         arguments.data.loss);
  data.take_unless_given("--no-bias", detail::find_setting(*data.resumed, "bias"),
                         arguments.data.bias);
  arguments.data.likelihood = options.uses_likelihood();
}

LambdaChoice train_with_progress(TrainingOptions options, const LoadedTask& loaded) {
  options.start = loaded.start;
  options.checkpoint = options.checkpoint.with_settings(loaded.settings);
  ProgressDisplay display(options.stopping(loaded.task.defaults), loaded.task.validation_accuracy);
  Interrupt::listen();
  return train(loaded.task, options, [&](const Progress& progress) {
    display(progress);
    return Interrupt::requested() ? Control::stop : Control::proceed;
  });
}

/// Saves the model of a cancelled run if there is a place for it, says so, and returns that place.
Path save_unfinished(const Path& output, const LoadedTask& loaded, const Result& result) {
  Path place = result.passes > 0 ? place_for_unfinished(output) : Path();
  std::string outcome = "no model was written";
  if (!place.empty()) {
    loaded.save(result, place);
    outcome = "the unfinished model is in " + place.string();
  }
  if (place != output && detail::has_content(output)) {
    outcome += fmt::format(", and {} is as it was", output.string());
  }
  fmt::print(stderr, "hades: training was interrupted; {}\n", outcome);
  return place;
}

void save_and_report(const TrainArguments& arguments, const LoadedTask& loaded,
                     const LambdaChoice& choice, bool cancelled) {
  const Result& result = choice.result;
  Path model = arguments.output;
  if (cancelled) {
    model = save_unfinished(model, loaded, result);
  } else {
    require(result.passes > 0 || result.termination != Termination::stop_requested, model.string(),
            ": not written, since training was stopped before its first step");
    loaded.save(result, model);
  }
  if (!arguments.checkpoint.empty()) {
    detail::remove_drafts(arguments.output);
  }
  fmt::print(summary_stream({arguments.output, arguments.options.trace}), "{}",
             arguments.json ? summary_json(choice, loaded, model) : summary_text(choice));
}

}  // namespace

int run_train(TrainArguments arguments, const Loader& load) {
  constexpr int signal_status = 128;  // Plus the signal's number, as shells report it.
  DataArguments& data = arguments.data;
  const Group& group = data.group;
  const auto on_leader = [&](const auto& action) {
    group.together([&] { group.leads() ? action() : void(); });
  };

  Checkpoint::validate_interval(arguments.checkpoint_every);
  detail::require_file_for_each_rank(group, data.start_from);
  on_leader([&] { check_outputs(arguments, {}); });
  if (!arguments.checkpoint.empty() && !detail::is_null_device(arguments.checkpoint)) {
    open_checkpoint(arguments);
  }
  arguments.options.validate(group);
  require<OptionError>(!data.likelihood || data.loss != "balanced",
                       "the lbfgs solver uses no loss, so it cannot balance the classes");
  if (!group.leads()) {
    data.validation.clear();
  }

  const LoadedTask loaded = load(data);
  on_leader([&] { check_outputs(arguments, loaded.inputs); });
  detail::require_same_settings(group, loaded.settings);
  detail::require_same_settings(group, {detail::digest_setting("starting weights", loaded.start)});

  const LambdaChoice choice = train_with_progress(arguments.options, loaded);
  const int signal = std::ranges::max(group.gather_values(Interrupt::cancelled_by()));
  const bool cancelled = signal != 0 && choice.result.termination == Termination::stop_requested;
  on_leader([&] { save_and_report(arguments, loaded, choice, cancelled); });
  return cancelled ? signal_status + signal : 0;
}

}  // namespace hades::cli
