// A trained chain, multiclass or multilabel model: predicting and evaluating on files, and its own
// file.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/container.hpp>
#include <hades/workflow/chain_tagger.hpp>
#include <hades/workflow/text_task.hpp>

namespace hades {

/// Labelled examples in a model's numbering. Labels that the model lacks follow its own.
template <TextProblem P>
struct TestData {
  std::vector<ExampleOf<P>> examples{};
  Dictionary labels{};
};

namespace detail {

/// In SVMhmm's test files label 0 stands for none, unless the model has learned it as a label.
inline void refuse_placeholders(Located sequence, const Dictionary& learned) {
  for (int position = 0; position < sequence.source.length(); ++position) {
    if (sequence.source.label(position) == "0" && learned.find("0") == Dictionary::absent) {
      sequence.fail(position, "the label is the placeholder 0, expected a true label");
    }
  }
}

/// Names are bytes in any encoding. Each is followed by a zero byte, which no text file holds.
[[nodiscard]] inline Json save_names(const Dictionary& names) {
  std::string text;
  for (int number = 0; number < names.size(); ++number) {
    require(names.name(number).find('\0') == std::string_view::npos, "a name holds a zero byte");
    text.append(names.name(number)).push_back('\0');
  }
  return pack(text);
}

[[nodiscard]] inline std::string unpack_text(const Json& saved) {
  return {saved.get_binary().begin(), saved.get_binary().end()};
}

[[nodiscard]] inline Dictionary load_names(const Json& saved) {
  const std::string text = unpack_text(saved);
  Dictionary names;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = rest.find('\0');
    const int expected = names.size();
    require(end != std::string_view::npos && names.add(rest.substr(0, end)) == expected,
            "a name is cut short or repeated");
    rest.remove_prefix(end + 1);
  }
  return names;
}

[[nodiscard]] inline Json save_format(const TextFormat& format) {
  return {{"name", format.name},
          {"columns", format.columns},
          {"label_column", format.label_column},
          {"template", pack(format.features.text())}};
}

[[nodiscard]] inline TextFormat load_format(const Json& saved, bool of_sequences) {
  TextFormat format{.name = saved.at("name").get<std::string>(),
                    .columns = saved.at("columns").get<int>(),
                    .label_column = saved.at("label_column").get<int>()};
  require(of_sequences ? std::ranges::count(TextFormat::sequence_formats, format.name) == 1
                       : format.name == "libsvm",
          "the data format is ", excerpt(format.name));
  if (format.has_columns()) {
    require(format.label_column >= 0 && format.label_column < format.columns,
            "the label column is ", format.label_column, " of ", format.columns);
    format.features = FeatureTemplate(TextReader(unpack_text(saved.at("template")), "template"),
                                      format.columns, format.label_column);
  }
  return format;
}

}  // namespace detail

/// Reads labelled files as training read its own. `named_format` is the user's word for their
/// format, if any.
template <TextProblem P>
[[nodiscard]] TestData<P> read_test_data(const Paths& paths, const Vocabulary& vocabulary,
                                         const TextFormat& format,
                                         std::string_view named_format = {}) {
  TestData<P> data{.labels = vocabulary.labels};
  std::size_t count = 0;
  detail::read_each(paths, count, [&](const std::filesystem::path& path) {
    format.require_suits(path, named_format);
    format.read(TextReader(path), [&](const AttributeSequence& source) {
      if (format.name == "svmhmm") {
        detail::refuse_placeholders({path, source}, vocabulary.labels);
      }
      data.examples.push_back({std::invoke(TextTask<P>::encode, vocabulary, source),
                               TextTask<P>::truth_of({path, source}, data.labels)});
      ++count;
    });
  });
  return data;
}

/// Every example counts the same, whatever its weight in training. `labels` names all true labels.
template <TextProblem P>
[[nodiscard]] Evaluation evaluate(const P& problem, Weights w, Examples<P> examples,
                                  const Dictionary& labels) {
  require(!examples.empty(), "there are no examples to evaluate");
  Evaluation scores{.labels = Tallies(labels)};
  std::vector<OutputOf<P>> predicted;
  for (const auto& example : examples) {
    predicted.push_back(problem.predict(w, example.input));
    scores.exact_match += predicted.back() == example.truth ? 1 : 0;
  }
  scores.exact_match /= examples.size();
  TextTask<P>::score(examples, predicted, labels, scores);
  return scores;
}

/// Any number of threads may use one model at once.
template <TextProblem P>
class TextModel {
 public:
  using Task = TextTask<P>;

  TextModel(const TrainingData<P>& data, std::vector<double> weights)
      : TextModel(data.problem, data.vocabulary, data.format, std::move(weights)) {}

  TextModel(P problem, Vocabulary vocabulary, TextFormat format, std::vector<double> weights)
      : problem_(std::move(problem)),
        vocabulary_(std::move(vocabulary)),
        format_(std::move(format)),
        weights_(std::move(weights)) {
    validate_weights(weights_, problem_.dimension());
    require(view(weights_).allFinite(), "a weight is not finite");
    if constexpr (is_chain) {
      if (!vocabulary_.dense && detail::ChainTagger::suits(problem_)) {
        tagger_.emplace(problem_, weights_);
      }
    }
  }

  static TextModel load(const std::filesystem::path& path) { return load(Container(path)); }

  static TextModel load(const Container& container) {
    return container.read(Task::kind, [](const Json& saved) {
      Vocabulary vocabulary{detail::load_names(saved.at("labels")),
                            detail::load_names(saved.at("attributes")),
                            saved.at("dense").get<bool>()};
      P problem = Task::load(saved.at("problem"), vocabulary);
      return TextModel(std::move(problem), std::move(vocabulary),
                       detail::load_format(saved.at("format"), is_chain),
                       unpack<double>(saved.at("weights")));
    });
  }

  void save(const std::filesystem::path& path) const {
    Json saved{{"kind", Task::kind}, {"dense", vocabulary_.dense}};
    saved["problem"] = Task::save(problem_);
    saved["format"] = detail::save_format(format_);
    saved["labels"] = detail::save_names(vocabulary_.labels);
    saved["attributes"] = detail::save_names(vocabulary_.attributes);
    saved["weights"] = pack(weights_);
    write_container(path, saved);
  }

  [[nodiscard]] const P& problem() const { return problem_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] const TextFormat& format() const { return format_; }
  [[nodiscard]] Weights weights() const { return weights_; }

  /// The problem's input for named attributes. Those unseen in training are left out.
  [[nodiscard]] InputOf<P> encode(const AttributeSequence& source) const {
    return std::invoke(Task::encode, vocabulary_, source);
  }

  /// Numbers of `vocabulary().labels`.
  [[nodiscard]] OutputOf<P> predict(const AttributeSequence& source,
                                    const LabelMask& allowed = {}) const {
    if constexpr (is_chain) {
      if (tagger_) {
        return tagger_->tag(problem_, weights_, vocabulary_, source, allowed);
      }
    }
    return problem_.predict(weights_, encode(source), allowed);
  }

  /// The text of the predictions for a file, whose own labels are ignored.
  [[nodiscard]] std::string predict_file(const std::filesystem::path& path,
                                         std::string_view named_format = {}) const {
    format_.require_suits(path, named_format);
    std::string text;
    format_.read(TextReader(path), [&](const AttributeSequence& source) {
      Task::write(predict(source), vocabulary_.labels, text);
    });
    require(!text.empty(), path.string(), ": there are no examples in it");
    return text;
  }

  [[nodiscard]] Evaluation evaluate(const Paths& paths, std::string_view named_format = {}) const {
    const auto [examples, labels] = read_test_data<P>(paths, vocabulary_, format_, named_format);
    return hades::evaluate(problem_, weights_, examples, labels);
  }

 private:
  static constexpr bool is_chain = std::same_as<P, ChainCrf>;

  P problem_;
  Vocabulary vocabulary_;
  TextFormat format_;
  std::vector<double> weights_;
  std::optional<detail::ChainTagger> tagger_;
};

using ChainModel = TextModel<ChainCrf>;
using MulticlassModel = TextModel<Multiclass>;
using MultilabelModel = TextModel<Multilabel>;

}  // namespace hades
