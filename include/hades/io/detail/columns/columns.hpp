// How the lines of a CoNLL file divide into columns. One line cannot tell, so all are surveyed
// before any is read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/text.hpp>

namespace hades::detail {

/// What the first column of a CoNLL file holds.
enum class FirstColumn {
  text,
  numbers,        ///< Numbers that may be words or labels.
  running_number  ///< Each token's place in its sentence or its file.
};

using Cells = std::vector<std::string_view>;

/// Whether the line is `-DOCSTART- ...`, with or without a running number in front.
[[nodiscard]] inline bool starts_document(std::string_view line) {
  std::string_view word = take_token(line);
  if (!word.empty() && is_digit(word.front())) {
    word = take_token(line);
  }
  return word == "-DOCSTART-";
}

/// All that must be known of a file to read any piece of it.
struct ColumnSyntax {
  bool tabs = false;  ///< Only tabs separate, so a cell may hold spaces or be blank.
  int columns = 0;
  std::vector<long> comment_lines{};  ///< In increasing order.

  /// Appends the cells of a line, without the blanks around them.
  void split(std::string_view line, Cells& cells) const {
    if (!tabs) {
      for (std::string_view cell = take_token(line); !cell.empty(); cell = take_token(line)) {
        cells.push_back(cell);
      }
      return;
    }
    const std::size_t end = cells.size() + columns;
    for_each_field(line, '\t', [&](std::string_view cell) { cells.push_back(trimmed(cell)); });
    while (cells.size() > end && cells.back().empty()) {
      cells.pop_back();
    }
  }
};

/// A line that starts with `#`: a comment, or a token such as a hashtag.
struct MarkedLine {
  std::string text;
  long number = 0;
  bool leads = false;  ///< Only other such lines stand before it in its sentence.
};

/// Whether the line is like `# sent_id = 1`, the form that comments have in CoNLL-U.
[[nodiscard]] inline bool states_a_value(std::string_view line) {
  const bool has_mark = take_token(line) == "#";
  line = trimmed(line);
  const std::size_t equals = line.find(" =");
  return has_mark && equals != std::string_view::npos && is_lower_case(line.front()) &&
         (line.ends_with(" =") || line.substr(equals).starts_with(" = "));
}

/// The number of columns that one kind of separator gives, for as long as the lines agree on one.
struct ColumnCount {
  int least = 0;
  int most = std::numeric_limits<int>::max();  ///< Blank cells at a line's end may count or not.
  long agreeing_lines = 0;
  bool holds = true;

  void add(int line_least, int line_most) {
    holds = holds && line_least <= most && line_most >= least;
    if (holds) {
      least = std::max(least, line_least);
      most = std::min(most, line_most);
      ++agreeing_lines;
    }
  }
};

/// What the lines that are surely tokens say about a file.
class ColumnSurvey {
 public:
  /// Leaves `reader` where it was.
  explicit ColumnSurvey(TextReader& reader) {
    for_each_line(reader, [&](std::string_view line, bool leads) {
      if (trimmed(line).starts_with('#')) {
        marked_lines.push_back({std::string(line), reader.line_number(), leads});
      } else {
        add_token(line, leads);
      }
    });
    if (tokens == 0 && !marked_lines.empty() && !states_a_value(marked_lines.back().text)) {
      add_token(marked_lines.back().text, true);
    }
  }

  /// Calls visit(line, whether it leads its sentence) for each line that may hold a token.
  static void for_each_line(TextReader& reader, auto&& visit) {
    const long start = reader.line_number();
    bool leads = true;
    while (const std::optional<std::string_view> line = reader.next_line()) {
      const std::string_view text = trimmed(*line);
      if (text.empty()) {
        leads = true;
      } else if (!starts_document(text)) {
        visit(*line, leads);
        leads = leads && text.starts_with('#');
      }
    }
    reader.return_to(start);
  }

  /// Whether only tabs should separate. Where both kinds give a table, any white space does. Where
  /// neither does, the kind that lasts longer is taken, so that the error names the line at fault.
  [[nodiscard]] bool needs_tabs() const {
    if (by_tabs.least < 2) {
      return false;
    }
    if (by_blanks.holds) {
      return by_tabs.holds && !has_odd_cell_;
    }
    return by_tabs.agreeing_lines >= by_blanks.agreeing_lines;
  }

  [[nodiscard]] ColumnSyntax syntax(bool tabs) const {
    return {.tabs = tabs, .columns = (tabs ? by_tabs : by_blanks).least};
  }

  /// A running number has gaps where tokens were taken out, so one in four may be out of step.
  [[nodiscard]] FirstColumn first_column() const {
    constexpr long steps_per_gap = 3;
    if (has_text_first_ || tokens == 0) {
      return FirstColumn::text;
    }
    return steps + restarts_ > steps_per_gap * gaps_ ? FirstColumn::running_number
                                                     : FirstColumn::numbers;
  }

  ColumnCount by_blanks;
  ColumnCount by_tabs;
  long tokens = 0;
  long single_words = 0;  ///< Lines without a blank between words.
  long steps = 0;         ///< Tokens whose number is one more than that of the token before.
  std::vector<MarkedLine> marked_lines;

 private:
  void add_token(std::string_view line, bool leads) {
    int words = 0;
    int cells = 0;
    int last_filled = 0;
    for_each_field(line, '\t', [&](std::string_view cell) {
      const int words_before = words;
      while (!take_token(cell).empty()) {
        ++words;
      }
      ++cells;
      if (words > words_before) {
        last_filled = cells;
        has_odd_cell_ = has_odd_cell_ || words != cells;
      }
    });
    by_blanks.add(words, words);
    by_tabs.add(last_filled, cells);
    single_words += words == 1 ? 1 : 0;
    if (!has_text_first_) {
      add_number(take_token(line), leads);
    }
    ++tokens;
  }

  void add_number(std::string_view cell, bool leads) {
    has_text_first_ = !is_digit(cell.front());
    const std::optional<std::uint32_t> number = parse_number<std::uint32_t>(cell);
    if (!number) {  // Such as the range 3-4, or the word 1st.
      ++gaps_;
      return;
    }
    if (previous_ && *number == *previous_ + 1) {
      ++steps;
    } else if (leads && *number <= 1) {
      ++restarts_;
    } else if (previous_) {
      ++gaps_;
    }
    previous_ = number;
  }

  bool has_odd_cell_ = false;  ///< One between tabs that is blank or has several words.
  bool has_text_first_ = false;
  std::optional<std::uint32_t> previous_;
  long restarts_ = 0;
  long gaps_ = 0;
};

}  // namespace hades::detail
