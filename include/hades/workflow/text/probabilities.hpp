// Predicts for a text file with a chain or multiclass model's probabilities.
#pragma once

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/workflow/detail/posterior_json.hpp>
#include <hades/workflow/text/model.hpp>

namespace hades {

struct ProbabilityOptions {
  bool max_marginal = false;  ///< Each part's most probable label, in place of the best labelling.
  bool describe = true;       ///< Whether to fill `probabilities`.
};

struct TextPredictions {
  std::string labels{};         ///< In the form of `predict_file`.
  std::string probabilities{};  ///< A line of JSON per sequence or item.
};

template <detail::TextProblem P>
  requires Probabilistic<P>
[[nodiscard]] TextPredictions predict_probabilities(const TextModel<P>& model,
                                                    const std::filesystem::path& path,
                                                    ProbabilityOptions options = {},
                                                    std::string_view named_format = {},
                                                    const Threads& threads = Threads{}) {
  const Dictionary& names = model.vocabulary().labels;
  const auto name_of = [&](int label) { return names.name(label); };
  const auto answer = [&](const AttributeSequence& source) {
    const Posterior posterior = model.problem().posterior(model.weights(), model.encode(source));
    std::vector<int> labels = posterior.max_marginal_labels();
    if constexpr (std::same_as<P, ChainCrf>) {
      labels = options.max_marginal ? labels : model.predict(source);
    }
    return std::pair(labels, options.describe ? detail::json_line(detail::describe_posterior(
                                                    posterior, labels, name_of))
                                              : "");
  };
  model.format().require_suits(path, named_format);
  TextPredictions text;
  const auto roles =
      detail::answer_each(model.format(), path, threads, answer, [&](const auto& found) {
        const auto& [labels, line] = found;
        if constexpr (std::same_as<P, ChainCrf>) {
          detail::TextTask<P>::write(labels, names, text.labels);
        } else {
          detail::TextTask<P>::write(labels.front(), names, text.labels);
        }
        text.probabilities += line;
      });
  if constexpr (std::same_as<P, ChainCrf>) {
    text.labels = detail::line_for_line(text.labels, roles);
  }
  return text;
}

}  // namespace hades
