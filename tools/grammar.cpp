// The verbs of the command with their options, and the exit status of each kind of failure.
#include "grammar.hpp"

#include <csignal>
#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <hades/inference/method_names.hpp>
#include <hades/io/container.hpp>

#include "commands.hpp"
#include "kinds/kinds.hpp"
#include "verbs/connected.hpp"
#include "verbs/infer.hpp"

namespace hades::cli {
namespace {

/// What `predict` or `eval` does with each kind of model.
using ModelActions =
    std::map<std::string, std::function<void(const Container&, const ModelArguments&)>>;

ModelActions text_actions(CLI::App& verb, decltype(&predict_text) run) {
  const auto format = std::make_shared<std::string>();
  add_format(verb, *format, "Of text data, which must be that of training");
  const auto action = [=](const Container& model, const ModelArguments& arguments) {
    run(model, arguments, *format);
  };
  return {{"chain", action}, {"multiclass", action}, {"multilabel", action}};
}

ModelActions predict_actions(CLI::App& verb) {
  ModelActions actions = text_actions(verb, predict_text);
  const auto images = std::make_shared<ImageModelArguments>();
  add_source_options(verb, images->sources);
  verb.add_flag("--overlays", images->overlays, "Also write the images tinted by their labels");
  actions["segmentation"] = [=](const Container& model, const ModelArguments& arguments) {
    predict_segmentation(model, arguments, *images);
  };
  return actions;
}

ModelActions eval_actions(CLI::App& verb) {
  ModelActions actions = text_actions(verb, evaluate_text);
  const auto images = std::make_shared<ImageModelArguments>();
  add_source_options(verb, images->sources);
  add_output(verb, "--report", images->report, "Write an HTML page on a segmentation model");
  actions["segmentation"] = [=](const Container& model, const ModelArguments& arguments) {
    eval_segmentation(model, arguments, *images);
  };
  return actions;
}

void add_force(CLI::App& verb, bool& force) {
  verb.add_flag("--force", force, "Let an output replace a file of another sort");
}

void add_training_options(CLI::App& verb, TrainArguments& arguments, const Launch& launch) {
  DataArguments& data = arguments.data;
  TrainingOptions& options = arguments.options;
  const auto assign_data = [&arguments](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      arguments.data.data.push_back(input_path(path));
    }
  };
  verb.add_option_function<std::vector<std::string>>("DATA", assign_data, "Training data")
      ->required();
  add_input(verb, "--validation", data.validation, "Report the accuracy on this data");
  verb.add_option("--lambda", options.lambdas,
                  "Regularisation; of a list, the best on --validation")
      ->delimiter(',')
      ->allow_extra_args(false);
  verb.add_option("--loss", data.loss, "What a wrong part costs")
      ->check(CLI::IsMember({"hamming", "normalized", "balanced"}));
  verb.add_flag_callback(
      "--no-bias", [&data] { data.bias = false; }, "No constant, first- or last-position features");
  verb.add_flag("--textbook", options.textbook, "Plain averaged steps, no cache, cold decoding");
  verb.add_option("--gap", options.gap, "Stop at (primal - dual) / primal <= this; 0 never stops");
  verb.add_option("--absolute-gap", options.absolute_gap, "Stop at primal - dual <= this");
  verb.add_option("--max-passes", options.max_passes, "Stop after this many passes");
  verb.add_option("--time-limit", options.time_limit, "Stop after this many seconds");
  verb.add_option("--sample-fraction", options.sample_fraction,
                  "The share of the examples in a round");
  verb.add_option("--batch-size", options.batch_size, "Examples decoded at the same weights");
  verb.add_option("--cache-size", options.cache_size,
                  "Outputs in an example's working set; by default as many as pay");
  verb.add_option("--shards", options.shards, "Train on this many shards; by default one a rank");
  verb.add_option("--merge", options.merge, "Of the shards' changes")
      ->type_name("line-search|add|average");
  verb.add_option("--beta", options.beta, "Merge by beta / shards");
  verb.add_option("--seed", options.seed, "Of the visiting order");
  verb.add_option("--threads", options.threads, "By default, all cores");
  add_force(verb, arguments.force);
  verb.add_flag("--json", arguments.json, "Print one JSON object");
  verb.parse_complete_callback([&verb, &data, &options, launch] {
    for (const CLI::Option* option : verb.parse_order()) {
      data.given.insert(option->get_name());
    }
    options.threads = options.threads == 0 ? launch.default_threads : options.threads;
    launch.group.validate_threads(options.threads);
    data.threads = options.threads;
    data.likelihood = options.uses_likelihood();
    data.group = launch.group;
  });
}

void add_train(CLI::App& app, const Launch& launch, int& status) {
  CLI::App& verb = *app.add_subcommand("train", "Train a model")->require_subcommand(1);
  for (const Kind& kind : kinds()) {
    CLI::App& command = *verb.add_subcommand(kind.name, kind.description);
    const auto arguments = std::make_shared<TrainArguments>();
    add_output(command, "-o,--output", arguments->output, "The model file to write")->required();
    command.add_option("--solver", arguments->options.solver, "The learner")
        ->check(CLI::IsMember(std::vector<std::string>(solver_names.begin(), solver_names.end())));
    command.add_option("--schedule", arguments->options.schedule,
                       "flat, bare, eps=X, fixs=N, stubr, rpl or adaptive, joined by +");
    command.add_option("--objective", arguments->options.objective,
                       "Of lbfgs: likelihood, or for segmentation pseudolikelihood or piecewise");
    command.add_option("--l1", arguments->options.l1, "Of lbfgs: the factor of an L1 term");
    add_output(command, "--trace", arguments->options.trace,
               "Write primal and dual over time as CSV");
    add_input(command, "--start-from", arguments->data.start_from,
              "Start from the weights of this model");
    add_output(command, "--checkpoint", arguments->checkpoint,
               "Save all state here, and resume from it if it exists");
    command.add_option("--checkpoint-every", arguments->checkpoint_every, "Seconds between saves")
        ->needs("--checkpoint")
        ->capture_default_str();
    add_training_options(command, *arguments, launch);
    command.final_callback([arguments, load = kind.add_options(command), &status] {
      status = run_train(*arguments, load);
    });
  }
}

void add_compare(CLI::App& app, const Launch& launch) {
  CLI::App& verb =
      *app.add_subcommand("compare", "Benchmark level schedules")->require_subcommand(1);
  for (const Kind& kind : kinds()) {
    CLI::App& command = *verb.add_subcommand(kind.name, kind.description);
    const auto arguments = std::make_shared<CompareArguments>();
    add_output(command, "-o,--output", arguments->output,
               "The folder for the traces and index.html")
        ->required();
    command.add_option("--schedules", arguments->schedules, "Each as for train --schedule")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->capture_default_str();
    command.add_option("--seeds", arguments->seeds, "Runs of each schedule")->capture_default_str();
    add_training_options(command, *arguments, launch);
    command.final_callback(
        [arguments, load = kind.add_options(command)] { run_compare(*arguments, load); });
  }
}

void add_model_verb(CLI::App& app, const std::string& name, const std::string& description,
                    ModelActions (*actions_of)(CLI::App&)) {
  CLI::App& verb = *app.add_subcommand(name, description);
  const auto arguments = std::make_shared<ModelArguments>();
  add_input(verb, "MODEL", arguments->model, "A trained model")->required();
  add_input(verb, "DATA", arguments->data, "Data of the model's kind")->required();
  if (name == "predict") {
    add_output(verb, "-o,--output", arguments->output, "The file or folder to write")->required();
    add_output(verb, "--probabilities", arguments->probabilities,
               "Also write marginals and each labelling's probability, as JSON lines");
    verb.add_flag("--max-marginal", arguments->max_marginal,
                  "Give each part its most probable label");
  }
  verb.add_option("--threads", arguments->threads, "By default, all cores");
  add_force(verb, arguments->force);
  verb.add_flag("--json", arguments->json, "Print one JSON object");
  verb.final_callback([arguments, actions = actions_of(verb)] {
    Threads::validate(arguments->threads);
    const Container model(arguments->model);
    require(actions.contains(model.kind()), model.name(), ": a '", model.kind(),
            "' file is no model");
    actions.at(model.kind())(model, *arguments);
  });
}

void add_connected(CLI::App& app) {
  CLI::App& verb = *app.add_subcommand("connected", "Find the heaviest connected subgraph");
  const auto arguments = std::make_shared<ConnectedArguments>();
  add_input(verb, "FILE", arguments->graph, "A graph with node weights, in STP format")->required();
  verb.add_option("--time-limit", arguments->time_limit,
                  "After this many seconds, give the best set so far and a bound");
  verb.add_flag("--json", arguments->json, "Print one JSON object");
  verb.final_callback([arguments] { run_connected(*arguments); });
}

void add_infer(CLI::App& app) {
  CLI::App& verb = *app.add_subcommand("infer", "Find a model's best labelling or its marginals");
  const auto arguments = std::make_shared<InferArguments>();
  add_input(verb, "FILE", arguments->model, "A graphical model in UAI format")->required();
  add_input(verb, "--evidence", arguments->evidence, "The observed variables");
  verb.add_option("--method", arguments->options.method, list_of_choices(method_names));
  verb.add_flag("--marginals", arguments->options.marginals, "Also find the marginals and log Z");
  verb.add_option("--time-limit", arguments->options.time_limit,
                  "After this many seconds, give the best answer so far");
  verb.add_flag("--json", arguments->json, "Print one JSON object");
  verb.final_callback([arguments] { run_infer(*arguments); });
}

/// CLI11 reads integers as C does, where 010 is 8 and 08 is none. Users mean decimals.
void read_integers_as_decimal(CLI::App& verb) {
  const auto without_leading_zeros = [](std::string text) {
    const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    while (text.size() > start + 1 && text[start] == '0') {
      text.erase(start, 1);
    }
    return text;
  };
  for (CLI::Option* option : verb.get_options()) {
    if (option->get_type_name() == "INT" || option->get_type_name() == "UINT") {
      option->transform(without_leading_zeros);
    }
  }
  for (CLI::App* subcommand : verb.get_subcommands({})) {
    read_integers_as_decimal(*subcommand);
  }
}

/// Returns the exit status, or throws.
int parse_and_run(int argc, char** argv, const Launch& launch) {
  CLI::App app("Structured prediction: train, apply and compare models.",
               launch.under_mpi ? "hades-mpi" : "hades");
  app.require_subcommand(1);
  app.set_version_flag("--version", "hades " HADES_VERSION);
  int status = 0;
  add_train(app, launch, status);
  if (!launch.under_mpi) {
    add_compare(app, launch);
    add_model_verb(app, "predict", "Label data with a model", predict_actions);
    add_model_verb(app, "eval", "Score a model on labelled data", eval_actions);
    add_infer(app);
    add_connected(app);
  }
  read_integers_as_decimal(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::Error& error) {
    fail<OptionError>(error.what(), " (see --help)");
  }
  require(std::fflush(stdout) == 0, "cannot write to standard output");
  return status;
}

int report(const char* message, int status) {
  fmt::print(stderr, "hades: {}\n", message);
  return status;
}

}  // namespace

int run_command(int argc, char** argv, const Launch& launch) {
  constexpr int bad_data = 1;
  constexpr int bad_usage = 2;

  std::signal(SIGXFSZ, SIG_IGN);  // A write past the file size limit then fails like any other.
  try {
    return launch.group.together([&] { return parse_and_run(argc, argv, launch); });
  } catch (const OptionError& error) {
    return report(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return report("out of memory", bad_data);
  } catch (const std::exception& error) {
    return report(error.what(), bad_data);
  }
}

}  // namespace hades::cli
