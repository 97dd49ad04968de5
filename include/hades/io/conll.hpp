// Column files, a token a line and a blank line after each sentence: CoNLL and CoNLL-U.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/attribute_sequence.hpp>
#include <hades/io/detail/columns/column_comments.hpp>
#include <hades/io/detail/columns/columns.hpp>
#include <hades/io/text.hpp>

namespace hades {

/// One sentence as a table of views into text that lives elsewhere.
struct Sentence {
  int columns = 1;
  std::vector<std::string_view> cells{};  ///< Token after token.
  std::vector<long> lines{};              ///< Each token's line in its file, if it came from one.

  [[nodiscard]] int length() const { return static_cast<int>(cells.size()) / columns; }
  [[nodiscard]] std::string_view cell(int position, int column) const {
    return cells[static_cast<std::size_t>(position) * columns + column];
  }
};

/// Readers call it once per sentence, with an object that they then reuse.
using SentenceVisitor = std::function<void(const Sentence&)>;

namespace detail {

inline constexpr int conllu_columns = 10;

inline constexpr int conllu_form = 1;

inline constexpr int conllu_upos = 3;

/// `split(line, cells)` appends the line's cells, or none if the line holds no token. Every token
/// must have `columns` of them.
void read_sentences(TextReader& reader, int columns, const SentenceVisitor& visit, auto&& split) {
  Sentence sentence{.columns = columns};
  std::deque<std::string> token_lines;  // What the cells view. Growing a deque moves nothing.
  const auto finish_sentence = [&] {
    if (!sentence.cells.empty()) {
      visit(sentence);
      sentence.cells.clear();
      sentence.lines.clear();
    }
  };
  while (const std::optional<std::string_view> line = reader.next_line()) {
    if (trimmed(*line).empty()) {
      finish_sentence();
      continue;
    }
    const std::size_t before = sentence.cells.size();
    token_lines.resize(std::max(token_lines.size(), sentence.lines.size() + 1));
    split(token_lines[sentence.lines.size()] = *line, sentence.cells);
    if (const int found = static_cast<int>(sentence.cells.size() - before); found > 0) {
      if (found != columns) {
        reader.fail("the number of columns is ", found, ", expected ", columns);
      }
      sentence.lines.push_back(reader.line_number());
    }
  }
  finish_sentence();
}

/// Whether the line that was read last, which is not blank, holds a token.
[[nodiscard]] inline bool holds_token(const TextReader& reader, const ColumnSyntax& syntax,
                                      std::string_view line) {
  return !starts_document(line) &&
         !(trimmed(line).starts_with('#') &&
           std::ranges::binary_search(syntax.comment_lines, reader.line_number()));
}

/// `syntax` is that of the whole file.
inline void read_conll_piece(TextReader& reader, const ColumnSyntax& syntax,
                             const SentenceVisitor& visit) {
  read_sentences(reader, syntax.columns, visit, [&](std::string_view line, Cells& cells) {
    if (holds_token(reader, syntax, line)) {
      syntax.split(line, cells);
    }
  });
}

/// The syntax of a file that is read without a model. By default its labels are in the last column.
[[nodiscard]] inline ColumnSyntax own_syntax(TextReader& reader, const ColumnSurvey& survey,
                                             std::optional<int> label_column = {}) {
  ColumnSyntax syntax = survey.syntax(survey.needs_tabs());
  const bool is_numbered =
      survey.first_column() == FirstColumn::running_number && syntax.columns > 2;
  CommentFinder comments(reader, syntax, label_column.value_or(syntax.columns - 1));
  syntax.comment_lines = comments.find(survey, is_numbered);
  return syntax;
}

/// Whether a CoNLL-U id is a word's, like `3`, and not a range (`3-4`) or an empty node (`5.1`).
[[nodiscard]] inline bool is_word_id(const TextReader& reader, std::string_view id) {
  const std::size_t mark = id.find_first_of("-.");
  const bool is_word = mark == std::string_view::npos;
  if (!parse_number<unsigned>(id.substr(0, mark)) ||
      (!is_word && !parse_number<unsigned>(id.substr(mark + 1)))) {
    reader.fail("the line starts with ", excerpt(id), ", expected an id and a tab");
  }
  return is_word;
}

}  // namespace detail

/// White space separates the columns, or tabs alone if only they give a table. Comments and
/// `-DOCSTART-` lines are skipped. The text is read twice, since only all of it tells these apart.
inline void read_conll(TextReader reader, const SentenceVisitor& visit) {
  const detail::ColumnSurvey survey(reader);
  detail::read_conll_piece(reader, detail::own_syntax(reader, survey), visit);
}

/// Tabs separate the ten columns. Comments, ranges and empty nodes are skipped.
inline void read_conllu(TextReader reader, const SentenceVisitor& visit) {
  detail::read_sentences(
      reader, detail::conllu_columns, visit, [&](std::string_view line, auto& cells) {
        line = detail::trimmed(line);
        if (!line.starts_with('#') && detail::is_word_id(reader, line.substr(0, line.find('\t')))) {
          detail::for_each_field(line, '\t', [&](std::string_view cell) { cells.push_back(cell); });
        }
      });
}

}  // namespace hades
