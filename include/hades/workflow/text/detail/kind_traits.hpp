// What differs between the chain, multiclass and multilabel workflows once a problem exists:
// how its inputs and outputs look as text, how it is scored, and how it is saved.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/container.hpp>
#include <hades/workflow/text/chain_data.hpp>
#include <hades/workflow/text/detail/chunks.hpp>
#include <hades/workflow/text/evaluation.hpp>
#include <hades/workflow/text/multiclass_data.hpp>
#include <hades/workflow/text/multilabel_data.hpp>

namespace hades::detail {

template <class P>
struct TextTask;

/// A problem's options with the sizes that its vocabulary implies. Losses are not saved, since
/// prediction does not use them.
template <class Options>
[[nodiscard]] Options saved_options(const Json& saved, const Vocabulary& vocabulary) {
  return {.labels = vocabulary.labels.size(),
          .dense_features = vocabulary.dense_features(),
          .sparse_features = vocabulary.sparse_features(),
          .bias = saved.at("bias").get<bool>()};
}

[[nodiscard]] inline Json save_pairs(const std::optional<PairSet>& pairs) {
  return pairs ? Json{{"starts", pack(pairs->starts)}, {"labels", pack(pairs->labels)}} : Json();
}

[[nodiscard]] inline std::optional<PairSet> load_pairs(const Json& saved) {
  if (saved.is_null()) {
    return std::nullopt;
  }
  return PairSet{unpack<int>(saved.at("starts")), unpack<int>(saved.at("labels"))};
}

template <>
struct TextTask<ChainCrf> {
  static constexpr std::string_view kind = "chain";
  static constexpr auto encode = &Vocabulary::encode;
  static constexpr auto truth_of = labels_of;

  /// One label a line.
  static void write(const std::vector<int>& y, const Dictionary& labels, std::string& text) {
    for (const int label : y) {
      text.append(labels.name(label)).push_back('\n');
    }
  }

  static void score(Examples<ChainCrf> examples, std::span<const std::vector<int>> predicted,
                    const Dictionary& labels, Evaluation& scores) {
    const ChunkScheme scheme(labels);
    if (ChunkScheme::fits(labels)) {
      scores.chunks.emplace(scheme.types());
    } else if (const auto misfit = ChunkScheme::misfit(labels)) {
      scores.note = concatenate("there is no chunk F1, because the label ", excerpt(*misfit),
                                " is neither O nor a chunk tag such as B-LOC");
    }
    for (std::size_t index = 0; index < examples.size(); ++index) {
      const std::vector<int>& truth = examples[index].truth;
      for (std::size_t position = 0; position < truth.size(); ++position) {
        scores.labels.add(truth[position], predicted[index][position]);
      }
      if (scores.chunks) {
        scores.chunks->add_sets(scheme.chunks(truth), scheme.chunks(predicted[index]),
                                [](const Chunk& chunk) { return chunk.type; });
      }
    }
    scores.accuracy = scores.labels.total().recall();
  }

  static Json save(const ChainCrf& problem) {
    const ChainLayout& layout = problem.layout();
    return {{"bias", layout.emissions().bias()},
            {"transition_features", layout.steps().rows()},
            {"emission_pairs", save_pairs(layout.emissions().sparse().pairs())},
            {"label_pairs", save_pairs(layout.label_pairs().pairs())}};
  }

  static ChainCrf load(const Json& saved, const Vocabulary& vocabulary) {
    auto options = saved_options<ChainOptions>(saved, vocabulary);
    options.transition_features = unpack_int(saved.at("transition_features"));
    options.emission_pairs = load_pairs(saved.at("emission_pairs"));
    options.label_pairs = load_pairs(saved.at("label_pairs"));
    return ChainCrf(std::move(options));
  }
};

template <>
struct TextTask<Multiclass> {
  static constexpr std::string_view kind = "multiclass";
  static constexpr auto encode = &Vocabulary::encode_item;
  static constexpr auto truth_of = class_of;

  static void write(int y, const Dictionary& labels, std::string& text) {
    text.append(labels.name(y)).push_back('\n');
  }

  static void score(Examples<Multiclass> examples, std::span<const int> predicted,
                    const Dictionary& /*labels*/, Evaluation& scores) {
    for (std::size_t index = 0; index < examples.size(); ++index) {
      scores.labels.add(examples[index].truth, predicted[index]);
    }
    scores.accuracy = scores.labels.total().recall();
  }

  static Json save(const Multiclass& problem) { return {{"bias", problem.scorer().bias()}}; }

  static Multiclass load(const Json& saved, const Vocabulary& vocabulary) {
    return Multiclass(saved_options<MulticlassOptions>(saved, vocabulary));
  }
};

template <>
struct TextTask<Multilabel> {
  static constexpr std::string_view kind = "multilabel";
  static constexpr auto encode = &Vocabulary::encode_item;
  static constexpr auto truth_of = label_set_of;

  /// A comma-separated set a line; the empty set is an empty line.
  static void write(const std::vector<int>& y, const Dictionary& labels, std::string& text) {
    for (const int label : y) {
      text.append(label == y.front() ? "" : ",").append(labels.name(label));
    }
    text += '\n';
  }

  static void score(Examples<Multilabel> examples, std::span<const std::vector<int>> predicted,
                    const Dictionary& labels, Evaluation& scores) {
    for (std::size_t index = 0; index < examples.size(); ++index) {
      scores.labels.add_sets(examples[index].truth, predicted[index], std::identity{});
    }
    const Tally total = scores.labels.total();
    const double errors = total.true_count + total.predicted_count - 2 * total.hits;
    scores.accuracy = 1 - errors / examples.size() / labels.size();
  }

  static Json save(const Multilabel& problem) {
    return {{"bias", problem.scorer().bias()}, {"pairs", pack(problem.pairs().edges())}};
  }

  static Multilabel load(const Json& saved, const Vocabulary& vocabulary) {
    auto options = saved_options<MultilabelOptions>(saved, vocabulary);
    options.pairs = unpack<Edge>(saved.at("pairs"));
    return Multilabel(std::move(options));
  }
};

/// A problem that is trained from text files.
template <class P>
concept TextProblem = Predictor<P> && requires { TextTask<P>::kind; };

}  // namespace hades::detail
