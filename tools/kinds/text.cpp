// hades train, predict and eval for the chain, multiclass and multilabel kinds.
#include "kinds/text.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <hades/workflow/text/predictions.hpp>
#include <hades/workflow/text/probabilities.hpp>
#include <hades/workflow/text/warm_start.hpp>
#include <hades/workflow/text_training.hpp>

namespace hades::cli {
namespace {

/// A lambda of the user's is for the features as they are. Checkpoints that name no scale had none.
std::string scale_for(const DataArguments& data, const TextArguments& text) {
  if (!text.scale.empty()) {
    return text.scale;
  }
  if (data.resumed) {
    const std::string* saved = detail::find_setting(*data.resumed, "scale");
    return saved != nullptr ? *saved : "none";
  }
  return data.given.contains("--lambda") ? "none" : "auto";
}

/// As with the scale, a lambda of the user's is for the data as it is. A likelihood needs no
/// pieces, and a normalized loss would change with them.
int piece_length_for(const DataArguments& data, const TextArguments& text) {
  constexpr int usual = 100;  // Above nearly all sentences, and it loses at most 2% of the pairs.
  if (data.given.contains("--piece-length")) {
    return text.chain.piece_length;
  }
  int length = 0;
  if (data.resumed) {
    data.take_unless_given("--piece-length", detail::find_setting(*data.resumed, "piece length"),
                           length);
  } else if (!data.given.contains("--lambda") && !data.likelihood && data.loss != "normalized") {
    length = usual;
  }
  return length;
}

ModelOptions model_options(const DataArguments& data, const TextArguments& text) {
  ModelOptions options{.loss = data.loss.empty() ? "hamming" : data.loss, .bias = data.bias};
  options.scale = scale_for(data, text);
  for (const Path& path : {text.chain.input.template_file, text.cost_file}) {
    detail::require_file_for_each_rank(data.group, path);
  }
  require<OptionError>(!data.likelihood || (text.class_weights.empty() && text.cost_file.empty()),
                       "the lbfgs solver uses no loss, so it takes no class weights or costs");
  for (const std::string& assignment : text.class_weights) {
    const std::size_t equals = assignment.rfind('=');
    const auto weight = parse_number<double>(assignment.substr(equals + 1));
    require<OptionError>(equals != std::string::npos && weight, "--class-weight is ",
                         detail::excerpt(assignment), ", expected LABEL=NUMBER");
    options.class_weights[assignment.substr(0, equals)] = *weight;
  }
  return options;
}

template <detail::TextProblem P>
LoadedTask loaded(TrainingData<P> training, const DataArguments& arguments,
                  const TextArguments& text) {
  const auto data = std::make_shared<TrainingData<P>>(std::move(training));
  const Paths validation = arguments.validation.empty() ? Paths() : Paths{arguments.validation};
  const ModelOptions options = model_options(arguments, text);
  std::string class_weights;
  for (const auto& [label, weight] : options.class_weights) {
    class_weights += fmt::format("{}{}={}", class_weights.empty() ? "" : " ", label, weight);
  }
  const std::string costs = text.cost_file.empty() ? "" : read_file(text.cost_file);
  return {make_text_task(*data, validation, text.chain.input.format),
          [data](const Result& result, const Path& path) {
            TextModel<P>(*data, result.weights).save(path);
          },
          {.files = {text.chain.input.template_file, text.cost_file}},
          {{"kind", detail::TextTask<P>::kind},
           {"loss", options.loss},
           {"bias", options.bias},
           Setting("scale", options.scale).if_absent("none"),
           {"class weights", class_weights},
           detail::digest_setting("costs", costs)},
          arguments.start_from.empty()
              ? std::vector<double>()
              : starting_weights(TextModel<P>::load(arguments.start_from), *data)};
}

template <detail::TextProblem P>
void write_predictions(const TextModel<P>& model, const ModelArguments& arguments,
                       const std::string& format) {
  OutputGuard guard = arguments.guard();
  guard.claim(arguments.output, predictions_of(model.vocabulary().labels));
  guard.claim(arguments.probabilities, OutputSort::probabilities());
  const ProbabilityOptions options{arguments.max_marginal, !arguments.probabilities.empty()};
  const Threads threads(arguments.threads);
  if (!options.max_marginal && !options.describe) {
    write_file(arguments.output, model.predict_file(arguments.data, format, threads));
  } else if constexpr (Probabilistic<P>) {
    const TextPredictions text =
        predict_probabilities(model, arguments.data, options, format, threads);
    if (options.describe) {
      write_file(arguments.probabilities, text.probabilities);
    }
    write_file(arguments.output, text.labels);
  } else {
    fail<OptionError>("a ", detail::TextTask<P>::kind, " model gives no probabilities");
  }
}

nlohmann::ordered_json table_json(const Tallies& tallies) {
  auto rows = nlohmann::ordered_json::array();
  for (const Tally& row : tallies.rows()) {
    rows.push_back({{"name", row.name},
                    {"true", row.true_count},
                    {"predicted", row.predicted_count},
                    {"precision", row.precision()},
                    {"recall", row.recall()},
                    {"f1", row.f1()}});
  }
  return rows;
}

void print_json(const Evaluation& scores, const std::string& scale) {
  nlohmann::ordered_json summary{{"accuracy", scores.accuracy},
                                 {"class_average_accuracy", scores.class_average_accuracy()},
                                 {"exact_match", scores.exact_match},
                                 {"micro_f1", scores.labels.total().f1()},
                                 {"macro_f1", scores.labels.mean(&Tally::f1)},
                                 {"scale", scale}};
  if (scores.chunks) {
    summary["chunk_f1"] = scores.chunks->total().f1();
    summary["chunk_precision"] = scores.chunks->total().precision();
    summary["chunk_recall"] = scores.chunks->total().recall();
    summary["chunks"] = table_json(*scores.chunks);
  }
  if (!scores.note.empty()) {
    summary["note"] = scores.note;
  }
  summary["labels"] = table_json(scores.labels);
  fmt::print("{}", detail::json_line(summary));
}

void print_table(std::string_view heading, const Tallies& tallies) {
  std::size_t width = heading.size();
  for (const Tally& row : tallies.rows()) {
    width = std::max(width, row.name.size());
  }
  const auto padded = [&](std::string name) { return name.append(width - name.size(), ' '); };
  const auto print_row = [&](const Tally& row) {
    fmt::print("{} {:9} {:9} {:9.2f} {:7.2f} {:7.2f}\n", padded(row.name), row.true_count,
               row.predicted_count, 100 * row.precision(), 100 * row.recall(), 100 * row.f1());
  };
  fmt::print("{}      true predicted precision  recall      F1\n", padded(std::string(heading)));
  std::ranges::for_each(tallies.rows(), print_row);
  print_row(tallies.total());
  fmt::print("\n");
}

void print_text(const Evaluation& scores) {
  print_table("label", scores.labels);
  if (scores.chunks) {
    print_table("chunk", *scores.chunks);
  }
  fmt::print("accuracy {:.2f}%, class average {:.2f}%, exact match {:.2f}%", 100 * scores.accuracy,
             100 * scores.class_average_accuracy(), 100 * scores.exact_match);
  if (scores.chunks) {
    fmt::print(", chunk F1 {:.2f}", 100 * scores.chunks->total().f1());
  }
  fmt::print("\n");
  if (!scores.note.empty()) {
    fmt::print("note: {}\n", scores.note);
  }
}

}  // namespace

LoadedTask load_chain(const DataArguments& data, const TextArguments& text) {
  ChainDataOptions chain = text.chain;
  chain.piece_length = piece_length_for(data, text);
  LoadedTask task =
      loaded(read_chain_data(data.data, model_options(data, text), chain, data.group), data, text);
  task.settings.push_back(Setting("piece length", chain.piece_length).if_absent(0));
  return task;
}

LoadedTask load_multiclass(const DataArguments& data, const TextArguments& text) {
  return loaded(
      read_multiclass_data(data.data, model_options(data, text), text.cost_file, data.group), data,
      text);
}

LoadedTask load_multilabel(const DataArguments& data, const TextArguments& text) {
  const std::map<std::string, LabelPairs> pairs{
      {"none", LabelPairs::none}, {"tree", LabelPairs::tree}, {"all", LabelPairs::all}};
  return loaded(read_multilabel_data(data.data, model_options(data, text),
                                     pairs.at(text.label_pairs), data.group),
                data, text);
}

void predict_text(const Container& model, const ModelArguments& arguments,
                  const std::string& format) {
  with_text_model(
      model, [&](const auto& loaded_model) { write_predictions(loaded_model, arguments, format); });
  if (arguments.json) {
    fmt::print(summary_stream({arguments.output, arguments.probabilities}), "{}",
               detail::json_line({{"output", arguments.output.string()}}));
  }
}

void evaluate_text(const Container& model, const ModelArguments& arguments,
                   const std::string& format) {
  with_text_model(model, [&](const auto& loaded_model) {
    const Evaluation scores =
        loaded_model.evaluate({arguments.data}, format, Threads(arguments.threads));
    if (arguments.json) {
      print_json(scores, loaded_model.vocabulary().scaling.name());
    } else {
      print_text(scores);
    }
  });
}

}  // namespace hades::cli
