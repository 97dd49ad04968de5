// Reads graphical models and evidence in the format of the UAI inference competitions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/detail/ascii.hpp>
#include <hades/core/error.hpp>
#include <hades/graph/factor_model.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/io/detail/uai_values.hpp>
#include <hades/io/text.hpp>

namespace hades {

/// The most labels that the variables of a UAI file may have in all.
inline constexpr std::int64_t max_uai_labels = 1 << 27;

namespace detail {

/// A line up to any '#'. Nothing is left of one that opens with the word c, with % or with //.
[[nodiscard]] inline std::string_view without_uai_comment(std::string_view line) {
  std::string_view rest = line;
  const std::string_view first = take_token(rest);
  if (first == "c" || first == "C" || first.starts_with('%') || first.starts_with("//")) {
    return {};
  }
  return line.substr(0, line.find('#'));
}

/// The tokens of a text in which line breaks mean nothing. Each `what` is the parts of a name for
/// the token, which are joined only in an error.
class UaiTokens {
 public:
  explicit UaiTokens(TextReader& text) : text_(&text) {}

  /// Empty at the end of the text.
  std::string_view peek() {
    while (next_.empty() && (next_ = take_token(line_)).empty()) {
      const auto line = text_->next_line();
      if (!line) {
        break;
      }
      line_ = without_uai_comment(*line);
    }
    return next_;
  }

  std::string_view take(const auto&... what) {
    if (peek().empty()) {
      text_->fail("the file ends before ", what...);
    }
    return std::exchange(next_, {});
  }

  int integer(int least, int most, const auto&... what) {
    const std::string_view token = take(what...);
    const auto value = parse_number<int>(token);
    if (!value || *value < least || *value > most) {
      text_->fail(what..., " is ", excerpt(token), ", expected an integer from ", least, " to ",
                  most);
    }
    return *value;
  }

  /// A number of tokens to come, refused at once if the rest of the file cannot hold them.
  int count(const auto&... what) {
    const int value = integer(0, std::numeric_limits<int>::max(), what...);
    if (std::cmp_greater(value, (line_.size() + text_->bytes_left() + 1) / 2)) {
      text_->fail(what..., " is ", value, ", but the file ends before so many");
    }
    return value;
  }

 private:
  TextReader* text_;
  std::string_view line_;
  std::string_view next_;
};

/// What to say about a token that is no value of a table.
[[nodiscard]] inline std::string uai_value_advice(std::string_view token, bool is_logarithm) {
  if (is_logarithm) {
    return concatenate(", expected a finite logarithm or -inf", comma_advice(token));
  }
  if (token.starts_with('-') && energy_of_logarithm(token)) {
    return ", which is negative; if the tables hold natural logarithms, name the file *.LG";
  }
  return concatenate(", expected a finite number of at least 0", comma_advice(token));
}

inline void read_uai_table(TextReader& text, UaiTokens& tokens, FactorModel& model, int index,
                           bool holds_logarithms) {
  Factor& factor = model.factors[index];
  const int size = tokens.count("the table size of factor ", index);
  if (size != model.table_size(factor.scope)) {
    text.fail("the table size of factor ", index, " is ", size, ", but its variables have ",
              model.table_size(factor.scope), " joint labels");
  }
  factor.energies.resize(size);
  for (int entry = 0; entry < size; ++entry) {
    const std::string_view token = tokens.take("value ", entry, " of factor ", index);
    const std::optional<double> energy =
        holds_logarithms ? energy_of_logarithm(token) : energy_of_probability(token);
    if (!energy) {
      text.fail("value ", entry, " of factor ", index, " is ", excerpt(token),
                uai_value_advice(token, holds_logarithms));
    }
    factor.energies[entry] = *energy;
  }
}

}  // namespace detail

/// A MARKOV or BAYES model, with -ln of each value as its energy. If the text's name ends in .LG,
/// the values are natural logarithms already, as toulbar2 reads them.
[[nodiscard]] inline FactorModel read_uai(TextReader text) {
  detail::UaiTokens tokens(text);
  if (const auto type = tokens.take("its type, MARKOV or BAYES");
      detail::lower_case(type) != "markov" && detail::lower_case(type) != "bayes") {
    text.fail("the type is ", detail::excerpt(type), ", expected MARKOV or BAYES");
  }
  FactorModel model;
  model.label_counts.resize(tokens.count("the number of variables"));
  std::int64_t labels = 0;
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    model.label_counts[variable] =
        tokens.integer(1, max_labels, "the cardinality of variable ", variable);
    if ((labels += model.label_counts[variable]) > max_uai_labels) {
      text.fail("the cardinalities add up to more than the limit of ", max_uai_labels);
    }
  }
  const int factors = tokens.count("the number of factors");
  for (int index = 0; index < factors; ++index) {
    std::vector<int> scope(tokens.count("the scope size of factor ", index));
    for (int& variable : scope) {
      variable = tokens.integer(0, model.variable_count() - 1, "a variable of factor ", index);
    }
    model.factors.push_back({.scope = std::move(scope)});
  }
  const bool holds_logarithms = detail::lower_case(text.name()).ends_with(".lg");
  for (int index = 0; index < factors; ++index) {
    detail::read_uai_table(text, tokens, model, index, holds_logarithms);
  }
  if (!tokens.peek().empty()) {
    text.fail(detail::excerpt(tokens.peek()), " follows the last of the ", factors, " tables");
  }
  return model;
}

[[nodiscard]] inline FactorModel read_uai(const std::filesystem::path& path) {
  return read_uai(TextReader(path));
}

/// Evidence for `model`: a count, then that many pairs of a variable and its label. Older files
/// put the number of samples first, which must be 1; they are told by their even token count.
[[nodiscard]] inline std::vector<Observation> read_uai_evidence(TextReader text,
                                                                const FactorModel& model) {
  std::size_t token_count = 0;
  for (detail::UaiTokens tokens(text); !tokens.peek().empty(); tokens.take()) {
    ++token_count;
  }
  require(token_count > 0, text.name(), ": the file is empty; no evidence is written as 0");
  text.rewind();
  detail::UaiTokens tokens(text);
  if (token_count % 2 == 0 && tokens.peek() == "1") {
    tokens.take();
  }
  std::vector<Observation> evidence(tokens.count("the number of observed variables"));
  std::vector<int> observed(model.variable_count(), -1);
  for (auto& [variable, label] : evidence) {
    variable = tokens.integer(0, model.variable_count() - 1, "an observed variable");
    label = tokens.integer(0, model.label_counts[variable] - 1, "the value of variable ", variable);
    if (const int before = std::exchange(observed[variable], label);
        before >= 0 && before != label) {
      text.fail("variable ", variable, " is observed as both ", before, " and ", label);
    }
  }
  if (!tokens.peek().empty()) {
    text.fail(detail::excerpt(tokens.peek()), " follows the last of the ", evidence.size(),
              " observations; expected one sample of evidence");
  }
  return evidence;
}

[[nodiscard]] inline std::vector<Observation> read_uai_evidence(const std::filesystem::path& path,
                                                                const FactorModel& model) {
  return read_uai_evidence(TextReader(path), model);
}

}  // namespace hades
