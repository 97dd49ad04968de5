// CRFsuite's format: a token a line as `label TAB attribute[:value] TAB ...`, and a blank line
// after each sequence.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <hades/io/attribute_sequence.hpp>
#include <hades/io/text.hpp>

namespace hades {

namespace detail {

/// Puts the text before the first unescaped colon into `name`, and returns the text after it.
inline std::string_view split_crfsuite_field(std::string_view field, std::string& name) {
  name.clear();
  for (std::size_t next = 0; next < field.size(); ++next) {
    if (field[next] == ':') {
      return field.substr(next + 1);
    }
    const bool escapes = field[next] == '\\' && next + 1 < field.size() &&
                         (field[next + 1] == ':' || field[next + 1] == '\\');
    name += field[escapes ? ++next : next];
  }
  return {};
}

inline void add_crfsuite_token(const TextReader& reader, std::string_view line,
                               AttributeSequence& sequence) {
  if (line.find('\t') == std::string_view::npos && line.find(' ') != std::string_view::npos) {
    reader.fail("the line has spaces but no tab; only tabs separate in CRFsuite's format");
  }
  std::string name;
  bool is_label = true;
  for_each_field(line, '\t', [&](std::string_view field) {
    const std::string_view value = trimmed(split_crfsuite_field(field, name));
    if (!value.empty() && !parse_number<double>(value)) {
      const std::string_view advice = comma_advice(value);
      reader.fail("in ", excerpt(field), " the value after the colon is no finite number",
                  advice.empty() ? "; write \\: for a colon in a name" : advice);
    }
    if (is_label && name.empty() && !field.empty()) {
      reader.fail("the label is ", excerpt(field), "; write \\: for a colon in a name");
    }
    if (is_label) {
      sequence.add_token(name, reader.line_number());
    } else if (!field.empty()) {
      sequence.add_attribute(name, value.empty() ? 1 : read_feature_value(reader, name, value));
    }
    is_label = false;
  });
}

}  // namespace detail

inline void read_crfsuite(TextReader reader, const SequenceVisitor& visit) {
  constexpr std::string_view weight_prefix = "@weight:";
  AttributeSequence sequence;
  const auto finish_sequence = [&] {
    if (sequence.length() > 0) {
      visit(sequence);
      sequence.clear();
    }
  };
  while (const std::optional<std::string_view> raw = reader.next_line()) {
    const std::string_view line = without_trailing_blanks(*raw);
    if (line.empty()) {
      finish_sequence();
    } else if (line.starts_with(weight_prefix)) {
      detail::read_example_weight(reader, line.substr(weight_prefix.size()), sequence);
    } else {
      detail::add_crfsuite_token(reader, line, sequence);
    }
  }
  finish_sequence();
}

}  // namespace hades
