// A trained chain, multiclass or multilabel model: predicting and evaluating on files, and its own
// file.
#pragma once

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
#include <hades/workflow/detail/model_weights.hpp>
#include <hades/workflow/text/detail/chain_tagger.hpp>
#include <hades/workflow/text/detail/kind_traits.hpp>
#include <hades/workflow/text/detail/model_file.hpp>
#include <hades/workflow/text/detail/parallel_reader.hpp>

namespace hades {

/// Labelled examples in a model's numbering. Labels that the model lacks follow its own.
template <detail::TextProblem P>
struct TestData {
  std::vector<ExampleOf<P>> examples{};
  Dictionary labels{};
};

namespace detail {

/// The truth of a test sequence. `labels` starts with the `learned` ones, and takes in any others.
/// In SVMhmm's test files label 0 stands for none, unless it is learned.
template <TextProblem P>
[[nodiscard]] OutputOf<P> test_truth(Located sequence, const TextFormat& format,
                                     const Dictionary& learned, Dictionary& labels) {
  if (format.name == "svmhmm" && learned.find("0") == Dictionary::absent) {
    for (int position = 0; position < sequence.source.length(); ++position) {
      if (sequence.source.label(position) == "0") {
        sequence.fail(position, "the label is the placeholder 0, expected a true label");
      }
    }
  }
  return TextTask<P>::truth_of(sequence, labels);
}

/// Every example counts the same, whatever its weight in training. Their inputs are not read.
template <TextProblem P>
[[nodiscard]] Evaluation score(Examples<P> examples, const std::vector<OutputOf<P>>& predicted,
                               const Dictionary& labels) {
  require(!examples.empty(), "there are no examples to evaluate");
  Evaluation scores{.labels = Tallies(labels)};
  for (std::size_t index = 0; index < examples.size(); ++index) {
    scores.exact_match += predicted[index] == examples[index].truth ? 1 : 0;
  }
  scores.exact_match /= examples.size();
  TextTask<P>::score(examples, predicted, labels, scores);
  return scores;
}

}  // namespace detail

/// Reads labelled files as training read its own. `named_format` is the user's word for their
/// format, if any.
template <detail::TextProblem P>
[[nodiscard]] TestData<P> read_test_data(const Paths& paths, const Vocabulary& vocabulary,
                                         const TextFormat& format,
                                         std::string_view named_format = {}) {
  TestData<P> data{.labels = vocabulary.labels};
  std::size_t count = 0;
  detail::read_each(paths, count, [&](const std::filesystem::path& path) {
    format.require_suits(path, named_format);
    format.read(TextReader(path), [&](const AttributeSequence& source) {
      data.examples.push_back(
          {std::invoke(detail::TextTask<P>::encode, vocabulary, source),
           detail::test_truth<P>({path, source}, format, vocabulary.labels, data.labels)});
      ++count;
    });
  });
  return data;
}

/// `labels` names all true labels.
template <detail::TextProblem P>
[[nodiscard]] Evaluation evaluate(const P& problem, Weights w, Examples<P> examples,
                                  const Dictionary& labels) {
  std::vector<OutputOf<P>> predicted;
  for (const auto& example : examples) {
    predicted.push_back(problem.predict(w, example.input));
  }
  return detail::score<P>(examples, predicted, labels);
}

/// Any number of threads may use one model at once.
template <detail::TextProblem P>
class TextModel {
 public:
  using Task = detail::TextTask<P>;

  TextModel(const TrainingData<P>& data, std::vector<double> weights)
      : TextModel(data.problem, data.vocabulary, data.format, std::move(weights)) {}

  TextModel(P problem, Vocabulary vocabulary, TextFormat format, std::vector<double> weights)
      : problem_(std::move(problem)),
        vocabulary_(std::move(vocabulary)),
        format_(std::move(format)),
        weights_(std::move(weights)) {
    detail::validate_model_weights(problem_, weights_);
    if constexpr (is_chain) {
      if (detail::ChainTagger<>::suits(problem_)) {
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
      vocabulary.scaling =
          FeatureScaling::load(saved.value("scaling", Json()), vocabulary.attributes.size());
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
    saved["scaling"] = vocabulary_.scaling.save();
    saved["weights"] = pack(weights_);
    write_container(path, saved);
  }

  [[nodiscard]] const P& problem() const { return problem_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] const TextFormat& format() const { return format_; }
  [[nodiscard]] Weights weights() const { return weights_; }

  /// The problem's input for named attributes, scaled as in training. Those unseen in training are
  /// left out.
  [[nodiscard]] InputOf<P> encode(const AttributeSequence& source) const {
    return std::invoke(Task::encode, vocabulary_, source);
  }

  /// Numbers of `vocabulary().labels`.
  [[nodiscard]] OutputOf<P> predict(const AttributeSequence& source,
                                    const LabelMask& allowed = {}) const {
    if constexpr (is_chain) {
      if (tagger_) {
        return tagger_->tag(problem_, weights_, encode(source), allowed);
      }
    }
    return problem_.predict(weights_, encode(source), allowed);
  }

  /// The text of the predictions for a file, whose own labels are ignored. It has a line for each
  /// item, or for each line of a file of sequences.
  [[nodiscard]] std::string predict_file(const std::filesystem::path& path,
                                         std::string_view named_format = {},
                                         const Threads& threads = Threads{}) const {
    format_.require_suits(path, named_format);
    std::string text;
    const auto roles = detail::answer_each(
        format_, path, threads, [&](const AttributeSequence& source) { return predict(source); },
        [&](const OutputOf<P>& y) { Task::write(y, vocabulary_.labels, text); });
    return is_chain ? detail::line_for_line(text, roles) : text;
  }

  [[nodiscard]] Evaluation evaluate(const Paths& paths, std::string_view named_format = {},
                                    const Threads& threads = Threads{}) const {
    TestData<P> truths{.labels = vocabulary_.labels};
    std::vector<OutputOf<P>> predicted;
    const auto answer = [&](const AttributeSequence& source) {
      return std::pair(source.labels_only(), predict(source));
    };
    for (const std::filesystem::path& path : paths) {
      format_.require_suits(path, named_format);
      detail::answer_each(format_, path, threads, answer, [&](auto found) {
        truths.examples.emplace_back().truth =
            detail::test_truth<P>({path, found.first}, format_, vocabulary_.labels, truths.labels);
        predicted.push_back(std::move(found.second));
      });
    }
    return detail::score<P>(truths.examples, predicted, truths.labels);
  }

 private:
  static constexpr bool is_chain = std::same_as<P, ChainCrf>;

  P problem_;
  Vocabulary vocabulary_;
  TextFormat format_;
  std::vector<double> weights_;
  std::optional<detail::ChainTagger<>> tagger_;
};

using ChainModel = TextModel<ChainCrf>;
using MulticlassModel = TextModel<Multiclass>;
using MultilabelModel = TextModel<Multilabel>;

/// Calls action(model) with the chain, multiclass or multilabel model that `file` holds.
void with_text_model(const Container& file, auto&& action) {
  if (file.kind() == detail::TextTask<Multiclass>::kind) {
    action(MulticlassModel::load(file));
  } else if (file.kind() == detail::TextTask<Multilabel>::kind) {
    action(MultilabelModel::load(file));
  } else {
    action(ChainModel::load(file));
  }
}

}  // namespace hades
