// The libsvm and SVMhmm formats: `label [qid:n] [cost:x] index:value ... [# comment]`.
//
// An index is passed on as an attribute's name, so its base and its size do not matter.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <hades/io/attribute_sequence.hpp>
#include <hades/io/text.hpp>

namespace hades {

namespace detail {

/// One spelling for each number, so that `+1`, `1` and `1.0` are one class. Other text is kept.
[[nodiscard]] inline std::string canonical_label(std::string_view text) {
  if (const std::optional<std::int64_t> whole = parse_number<std::int64_t>(text)) {
    return std::to_string(*whole);
  }
  const std::optional<double> number = parse_number<double>(text);
  if (!number) {
    return std::string(text);
  }
  if (std::abs(*number) < 0x1p53 && *number == std::trunc(*number)) {
    return std::to_string(static_cast<std::int64_t>(*number));
  }
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), *number).ptr};
}

/// One line, cut up as far as its features.
struct SvmlightLine {
  std::string label{};  ///< Empty if the line starts with a feature. A set is joined by commas.
  std::optional<std::int64_t> qid{};
  std::string_view features{};
};

/// Removes the label, or the set of labels, from the front of `text`.
[[nodiscard]] inline std::string take_labels(const TextReader& reader, std::string_view& text) {
  std::string labels;
  for (bool more = true; more;) {
    std::string_view rest = text;
    const std::string_view field = take_token(rest);
    if (field.empty() || field.find(':') != std::string_view::npos) {
      break;
    }
    for_each_field(field, ',', [&](std::string_view label) {
      if (label.empty()) {
        return;
      }
      if (!parse_number<double>(label)) {
        reader.fail("the label is ", excerpt(label), ", expected a finite number");
      }
      labels += (labels.empty() ? "" : ",") + canonical_label(label);
    });
    more = field.ends_with(',');
    text = rest;
  }
  return labels;
}

/// `text` has no comment.
[[nodiscard]] inline SvmlightLine split_svmlight_line(const TextReader& reader,
                                                      std::string_view text) {
  SvmlightLine line{.label = take_labels(reader, text)};
  line.features = text;
  std::string_view field = take_token(text);
  if (field.starts_with("cost:")) {
    field = take_token(text);
  }
  if (field.starts_with("qid:")) {
    line.qid = reader.number<std::int64_t>(field.substr(4), "the qid");
  }
  return line;
}

[[nodiscard]] inline std::string_view canonical_index(const TextReader& reader,
                                                      std::string_view index) {
  if (index.empty() || !std::ranges::all_of(index, is_digit)) {
    reader.fail("a feature's index is ", excerpt(index), ", expected a whole number from 0 up");
  }
  return index.substr(std::min(index.find_first_not_of('0'), index.size() - 1));
}

inline void add_svmlight_token(const TextReader& reader, const SvmlightLine& line,
                               AttributeSequence& sequence) {
  sequence.add_token(line.label, reader.line_number());
  std::string_view rest = line.features;
  for (std::string_view field = take_token(rest); !field.empty(); field = take_token(rest)) {
    const auto colon = std::ranges::find(field, ':');
    if (colon == field.end()) {
      reader.fail("found ", excerpt(field), ", expected index:value");
    }
    const std::string_view key(field.begin(), colon);
    const std::string_view value(colon + 1, field.end());
    if (key == "cost") {
      read_example_weight(reader, value, sequence);
    } else if (key != "qid") {
      sequence.add_attribute(canonical_index(reader, key), read_feature_value(reader, key, value));
    }
  }
}

/// The next line that holds more than a comment, without its comment.
[[nodiscard]] inline std::optional<std::string_view> next_data_line(TextReader& reader) {
  while (const std::optional<std::string_view> line = reader.next_line()) {
    const std::string_view text = trimmed(line->substr(0, line->find('#')));
    if (!text.empty()) {
      return text;
    }
  }
  return std::nullopt;
}

[[nodiscard]] inline std::optional<SvmlightLine> next_svmlight_line(TextReader& reader) {
  const std::optional<std::string_view> text = next_data_line(reader);
  return text ? std::optional(split_svmlight_line(reader, *text)) : std::nullopt;
}

/// The first number of a line `ITEMS FEATURES LABELS`, which no item can look like.
[[nodiscard]] inline std::optional<std::uint64_t> declared_items(std::string_view line) {
  const auto items = parse_number<std::uint64_t>(take_token(line));
  const auto features = parse_number<std::uint64_t>(take_token(line));
  const auto labels = parse_number<std::uint64_t>(trimmed(line));
  return features && labels ? items : std::nullopt;
}

/// Moves `reader` past the line of counts with which files for extreme classification open, if
/// there is one. Throws if the file does not have that many items.
inline void skip_count_line(TextReader& reader) {
  const long start = reader.line_number();
  const std::optional<std::uint64_t> declared = declared_items(next_data_line(reader).value_or(""));
  if (!declared) {
    reader.return_to(start);
    return;
  }
  const long count_line = reader.line_number();
  std::uint64_t items = 0;
  while (next_data_line(reader)) {
    ++items;
  }
  reader.return_to(count_line);
  if (items != *declared) {
    reader.fail("the line counts ", *declared, " items, but ", items,
                " follow; if the file is whole, delete the line");
  }
}

/// Reads lines that come after any line of counts.
inline void read_libsvm_piece(TextReader& reader, const SequenceVisitor& visit) {
  AttributeSequence item;
  while (const auto line = next_svmlight_line(reader)) {
    item.clear();
    add_svmlight_token(reader, *line, item);
    visit(item);
  }
}

}  // namespace detail

/// Each line is a sequence of one token. A set of labels arrives as one label with commas. The
/// first line may be the counts `ITEMS FEATURES LABELS`.
inline void read_libsvm(TextReader reader, const SequenceVisitor& visit) {
  detail::skip_count_line(reader);
  detail::read_libsvm_piece(reader, visit);
}

/// Each line is a token, and a change of qid starts a sequence.
inline void read_svmhmm(TextReader reader, const SequenceVisitor& visit) {
  AttributeSequence sequence;
  std::optional<std::int64_t> qid;
  while (const auto line = detail::next_svmlight_line(reader)) {
    if (!line->qid) {
      reader.fail("there is no qid:N after the label, which the SVMhmm format needs");
    }
    if (line->label.find(',') != std::string::npos) {
      reader.fail("the label is ", detail::excerpt(line->label), ", expected one number");
    }
    if (qid && qid != line->qid) {
      visit(sequence);
      sequence.clear();
    }
    qid = line->qid;
    detail::add_svmlight_token(reader, *line, sequence);
  }
  if (qid) {
    visit(sequence);
  }
}

}  // namespace hades
