// What `hades train` prints when it is done.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <hades/io/json.hpp>

#include "commands.hpp"

namespace hades::cli {

/// `model` is where the model went, and empty if it was not saved.
[[nodiscard]] inline std::string summary_json(const LambdaChoice& choice, const LoadedTask& loaded,
                                              const Path& model) {
  const Result& result = choice.result;
  nlohmann::ordered_json summary{
      {"primal", result.primal},       {"dual", nullptr},
      {"certified", result.certified}, {"termination", name_of(result.termination)},
      {"passes", result.passes},       {"train_seconds", result.seconds},
      {"lambda", choice.lambda},       {"dimension", result.weights.size()}};
  summary["approximate"] = result.approximate;
  if (result.dual) {
    summary["dual"] = *result.dual;
  }
  if (const std::string* scale = detail::find_setting(loaded.settings, "scale")) {
    summary["scale"] = *scale;
  }
  if (!choice.losses.empty()) {
    summary["validation_accuracy"] = 1 - std::ranges::min(choice.losses);
  }
  if (choice.candidates.size() > 1) {
    summary["unfinished_lambdas"] = choice.unfinished;
  }
  summary["model"] = model.empty() ? Json() : Json(model.string());
  return detail::json_line(summary);
}

[[nodiscard]] inline std::string summary_text(const LambdaChoice& choice) {
  const Result& result = choice.result;
  std::string text;
  for (std::size_t index = 0; index < choice.losses.size(); ++index) {
    if (std::isfinite(choice.losses[index])) {
      text += fmt::format("validation accuracy {:.2f}% at lambda {:g}\n",
                          100 * (1 - choice.losses[index]), choice.candidates[index]);
    }
  }
  if (choice.candidates.size() > 1 && !choice.unfinished.empty()) {
    text += fmt::format("the list of lambdas was cut short; unfinished: {:g}\n",
                        fmt::join(choice.unfinished, ", "));
  }
  text += fmt::format("trained {} weights at lambda {:g}: {:.1f} passes in {:.2f} s, {}\n",
                      result.weights.size(), choice.lambda, result.passes, result.seconds,
                      name_of(result.termination));
  text += fmt::format("primal {:.7g}{}", result.primal,
                      result.approximate ? " (approximate: the graphs have cycles)" : "");
  if (result.dual) {
    text += fmt::format(", dual {:.7g}, {} gap {:.3g}", *result.dual,
                        result.certified ? "certified" : "estimated", *result.gap());
  }
  return text + '\n';
}

}  // namespace hades::cli
