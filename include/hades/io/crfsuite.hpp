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

/// Whether `text` starts with `\:` or `\\`.
[[nodiscard]] constexpr bool starts_with_escape(std::string_view text) {
  return text.size() > 1 && text[0] == '\\' && (text[1] == ':' || text[1] == '\\');
}

/// Puts the text before the first unescaped `stop` into `name`, and returns the text after it.
inline std::string_view unescape_until(char stop, std::string_view text, std::string& name) {
  name.clear();
  for (std::size_t next = 0; next < text.size(); ++next) {
    if (text[next] == stop) {
      return text.substr(next + 1);
    }
    name += text[starts_with_escape(text.substr(next)) ? ++next : next];
  }
  return {};
}

/// A label has no value, so a colon in it is a part of it.
inline void add_crfsuite_token(const TextReader& reader, std::string_view line,
                               AttributeSequence& sequence) {
  if (line.find('\t') == std::string_view::npos && line.find(' ') != std::string_view::npos) {
    reader.fail("the line has spaces but no tab; only tabs separate in CRFsuite's format");
  }
  std::string name;
  const std::string_view attributes = unescape_until('\t', line, name);
  sequence.add_token(name, reader.line_number());
  for_each_field(attributes, '\t', [&](std::string_view field) {
    const std::string_view value = trimmed(unescape_until(':', field, name));
    if (!value.empty() && !parse_number<double>(value)) {
      const std::string_view advice = comma_advice(value);
      reader.fail("in ", excerpt(field), " the value after the colon is no finite number",
                  advice.empty() ? "; write \\: for a colon in a name" : advice);
    }
    if (!field.empty()) {
      sequence.add_attribute(name, value.empty() ? 1 : read_feature_value(reader, name, value));
    }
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
    const std::string_view line = detail::without_trailing_blanks(*raw);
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
