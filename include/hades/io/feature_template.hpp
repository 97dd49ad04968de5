// Templates that turn the columns around a token into its attributes, in the syntax of CRF++ and
// Wapiti.
//
// Each line, such as `U05:%x[-1,0]/%x[0,0]`, gives every token one attribute: the line with each
// %name[offset,column] replaced by a cell, or by a function of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/detail/ascii.hpp>
#include <hades/io/attribute_sequence.hpp>
#include <hades/io/conll.hpp>
#include <hades/io/text.hpp>

namespace hades {

namespace detail {

/// Appends a function of `cell` to `out`. Saved models name these, so their results never change.
using CellFunction = void (*)(std::string_view cell, int count, std::string& out);

[[nodiscard]] constexpr bool continues_character(char byte) {
  return (byte & 0xC0) == 0x80;
}

inline void append_cell(std::string_view cell, int /*count*/, std::string& out) {
  out += cell;
}

inline void append_lower(std::string_view cell, int /*count*/, std::string& out) {
  for (const char byte : cell) {
    out += lower_case(byte);
  }
}

/// The first `count` UTF-8 characters.
inline void append_prefix(std::string_view cell, int count, std::string& out) {
  std::size_t end = 0;
  for (; end < cell.size() && (count > 0 || continues_character(cell[end])); ++end) {
    count -= continues_character(cell[end]) ? 0 : 1;
  }
  out += cell.substr(0, end);
}

inline void append_suffix(std::string_view cell, int count, std::string& out) {
  std::size_t start = cell.size();
  while (start > 0 && count > 0) {
    count -= continues_character(cell[--start]) ? 0 : 1;
  }
  out += cell.substr(start);
}

/// Each run of capitals becomes A, of other letters a, of digits 0: "McCoy-12" gives "AaAa-0".
inline void append_shape(std::string_view cell, int /*count*/, std::string& out) {
  char previous = '\0';
  for (char kind : cell) {
    if (kind >= 'A' && kind <= 'Z') {
      kind = 'A';
    } else if ((kind >= 'a' && kind <= 'z') || (kind & 0x80) != 0) {
      kind = 'a';
    } else if (kind >= '0' && kind <= '9') {
      kind = '0';
    }
    if (std::exchange(previous, kind) != kind) {
      out += kind;
    }
  }
}

struct NamedCellFunction {
  std::string_view name;
  CellFunction append;
  bool takes_count;
};

inline constexpr std::array<NamedCellFunction, 6> cell_functions{{{"x", append_cell, false},
                                                                  {"X", append_lower, false},
                                                                  {"lower", append_lower, false},
                                                                  {"shape", append_shape, false},
                                                                  {"prefix", append_prefix, true},
                                                                  {"suffix", append_suffix, true}}};

}  // namespace detail

class FeatureTemplate {
 public:
  FeatureTemplate() = default;

  /// Parses a template for sentences of `columns` columns. It may not read `label_column`.
  FeatureTemplate(TextReader reader, int columns, int label_column) {
    while (const std::optional<std::string_view> raw = reader.next_line()) {
      const std::string_view line = detail::trimmed(*raw);
      if (line.empty() || line.starts_with('#') || !gives_attributes(reader, line)) {
        continue;
      }
      rules_.push_back(parse_rule(reader, line, columns, label_column));
      text_.append(line).push_back('\n');
    }
    require(!rules_.empty(), reader.name(), ": there are no templates in it");
  }

  /// The templates, a line each.
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] bool reads(int column) const {
    return std::ranges::any_of(rules_, [&](const Rule& rule) {
      return std::ranges::count(rule.macros, column, &Macro::column) > 0;
    });
  }

  /// Gives the newest token of `out` the attributes of the sentence's token at `position`. The
  /// sentence lacks `missing_column`, if that is set.
  void expand(const Sentence& sentence, int position, AttributeSequence& out,
              std::optional<int> missing_column = {}) const {
    const int length = sentence.length();
    std::string name;
    for (const Rule& rule : rules_) {
      name.clear();
      for (const Macro& macro : rule.macros) {
        name += macro.before;
        const long row = long{position} + macro.offset;
        if (row < 0 || row >= length) {
          name += row < 0 ? "_B" + std::to_string(row) : "_B+" + std::to_string(row - length + 1);
        } else {
          const int column = macro.column - (missing_column && macro.column > *missing_column);
          macro.append(sentence.cell(static_cast<int>(row), column), macro.count, name);
        }
      }
      out.add_attribute(name += rule.after);
    }
  }

 private:
  struct Macro {
    std::string before{};  ///< The literal text in front of it.
    detail::CellFunction append = nullptr;
    int offset = 0;
    int column = 0;
    int count = 0;
  };

  struct Rule {
    std::vector<Macro> macros;
    std::string after;
  };

  /// A line's first letter asks for weights by label (U), by pair of labels (B) or both (*). Every
  /// model has a weight for each pair, which is all that a line without macros asks for.
  static bool gives_attributes(const TextReader& reader, std::string_view line) {
    const char kind = detail::upper_case(line.front());
    if (kind != 'U' && kind != 'B' && kind != '*') {
      reader.fail("the template is ", detail::excerpt(line),
                  ", expected one that starts with U, B or *");
    }
    if (kind != 'U' && line.find('%') != std::string_view::npos) {
      reader.fail("the template is ", detail::excerpt(line),
                  ", but pairs of labels take no macros; ",
                  "write one that starts with U, which gives weights to single labels");
    }
    return kind != 'B';
  }

  static Rule parse_rule(const TextReader& reader, std::string_view line, int columns,
                         int label_column) {
    Rule rule;
    for (std::size_t start = line.find('%'); start != std::string_view::npos;
         start = line.find('%')) {
      const std::size_t end = std::min(line.find(']', start), line.size() - 1) + 1;
      Macro macro = parse_macro(reader, line.substr(start, end - start));
      if (macro.column < 0 || macro.column >= columns) {
        reader.fail("the template reads column ", macro.column, ", expected 0 to ", columns - 1);
      }
      if (macro.column == label_column) {
        reader.fail("the template reads column ", macro.column, ", which holds the labels");
      }
      macro.before = line.substr(0, start);
      rule.macros.push_back(std::move(macro));
      line.remove_prefix(end);
    }
    rule.after = line;
    return rule;
  }

  /// `text` starts with '%'.
  static Macro parse_macro(const TextReader& reader, std::string_view text) {
    const std::size_t open = text.find('[');
    const auto function = std::ranges::find(detail::cell_functions, text.substr(1, open - 1),
                                            &detail::NamedCellFunction::name);
    std::vector<int> numbers;
    if (function != detail::cell_functions.end() && text.ends_with(']')) {
      detail::for_each_field(text.substr(open + 1, text.size() - open - 2), ',', [&](auto field) {
        numbers.push_back(reader.number<int>(detail::trimmed(field), "a template's argument"));
      });
    }
    if (numbers.empty() || numbers.size() != (function->takes_count ? 3 : 2) ||
        (function->takes_count && numbers[2] < 1)) {
      reader.fail("found ", detail::excerpt(text),
                  ", expected %x, %lower or %shape with [offset,column],",
                  " or %prefix or %suffix with [offset,column,length]");
    }
    return {.append = function->append,
            .offset = numbers[0],
            .column = numbers[1],
            .count = function->takes_count ? numbers[2] : 0};
  }

  std::vector<Rule> rules_;
  std::string text_;
};

namespace detail {

/// A template for most tagging tasks: the word, its affixes and shape, and the words and each of
/// `tag_columns` in a window of five, alone and in short runs.
[[nodiscard]] inline std::string default_template(int word_column,
                                                  std::span<const int> tag_columns) {
  // C stands for the column.
  constexpr std::string_view word_rules =
      "%x[0,C] %lower[-2,C] %lower[-1,C] %lower[0,C] %lower[1,C] %lower[2,C] "
      "%lower[-1,C]/%lower[0,C] %lower[0,C]/%lower[1,C] "
      "%prefix[0,C,1] %prefix[0,C,2] %prefix[0,C,3] "
      "%suffix[0,C,1] %suffix[0,C,2] %suffix[0,C,3] %suffix[0,C,4] "
      "%suffix[-1,C,3] %suffix[1,C,3] %shape[-1,C] %shape[0,C] %shape[1,C]";
  constexpr std::string_view tag_rules =
      "%x[-2,C] %x[-1,C] %x[0,C] %x[1,C] %x[2,C] "
      "%x[-2,C]/%x[-1,C] %x[-1,C]/%x[0,C] %x[0,C]/%x[1,C] %x[1,C]/%x[2,C] "
      "%x[-2,C]/%x[-1,C]/%x[0,C] %x[-1,C]/%x[0,C]/%x[1,C] %x[0,C]/%x[1,C]/%x[2,C]";
  std::string text;
  int count = 0;
  const auto add_rules = [&](std::string_view rules, int column) {
    for (std::string_view rule = take_token(rules); !rule.empty(); rule = take_token(rules)) {
      text += 'U' + std::to_string(count++) + ':';
      for (const char byte : rule) {
        text += byte == 'C' ? std::to_string(column) : std::string(1, byte);
      }
      text += '\n';
    }
  };
  add_rules(word_rules, word_column);
  for (const int column : tag_columns) {
    add_rules(tag_rules, column);
  }
  return text;
}

}  // namespace detail

}  // namespace hades
