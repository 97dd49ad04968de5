// Tells the comments of a CoNLL file from its tokens that start with `#`. A line is a token if it
// looks like the file's other tokens, and a comment if it cannot be one. Doubt is an error.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/detail/columns/columns.hpp>
#include <hades/io/text.hpp>

namespace hades::detail {

class CommentFinder {
 public:
  /// A `label_column` that the file lacks stands for its last. `reader` stays where it is.
  CommentFinder(TextReader& reader, const ColumnSyntax& syntax, int label_column)
      : reader_(&reader),
        syntax_(&syntax),
        label_column_(std::max(0, std::min(label_column, syntax.columns - 1))) {}

  /// The numbers of the comment lines. In a file that `is_numbered`, no token starts with `#`.
  [[nodiscard]] std::vector<long> find(const ColumnSurvey& survey, bool is_numbered) {
    std::vector<long> comments;
    std::optional<long> after_token;
    for (const MarkedLine& line : survey.marked_lines) {
      const bool leads = line.leads && line.number != after_token;
      if ((is_numbered && survey.steps > 0) || states_a_value(line.text) ||
          is_comment(line, leads)) {
        comments.push_back(line.number);
      } else {
        after_token = line.number + 1;
      }
    }
    return comments;
  }

 private:
  [[nodiscard]] bool is_comment(const MarkedLine& line, bool leads) {
    Cells cells;
    Cells words;
    syntax_->split(line.text, cells);
    ColumnSyntax{}.split(line.text, words);
    const bool is_hashtag = words.front().find_first_not_of('#') != std::string_view::npos;
    const bool stands_as_comment = leads && !is_hashtag;
    const bool mark_is_cell = syntax_->tabs && cells.front() == words.front();
    if (std::ssize(cells) != syntax_->columns) {
      return (stands_as_comment && (!mark_is_cell || words.size() == 1)) ||
             !may_be_damaged_token(words);
    }
    if (!stands_as_comment || mark_is_cell) {
      return false;
    }
    return syntax_->columns == 1 ? words.size() > 1 : lacks_label(line, cells[label_column_]);
  }

  /// Such a line is left to the reader, which refuses it.
  [[nodiscard]] bool may_be_damaged_token(const Cells& words) {
    return words.size() == 1 || std::ssize(words) + 1 == syntax_->columns ||
           labels().contains(words.back());
  }

  /// Whether what stands in the label's place is a word of prose.
  [[nodiscard]] bool lacks_label(const MarkedLine& line, std::string_view label) {
    if (label.empty() || is_written_as_tag(label) || labels().contains(label)) {
      return false;
    }
    if (!kinds_.contains(kind_of(label))) {
      return true;
    }
    require(is_blank(line.text.front()), reader_->name(), ':', line.number,
            ": this may be a comment, or a token with ", excerpt(label),
            ", which no other token has; write a comment as '# key = value', or indent a token");
    return false;
  }

  /// Such as SYM, B-person or #, but not One, 17 or a full stop.
  [[nodiscard]] static bool is_written_as_tag(std::string_view label) {
    const auto is_capital = [](char byte) { return byte >= 'A' && byte <= 'Z'; };
    const std::string_view head = label.substr(0, label.find_first_of("-_"));
    return label == "#" || (!head.empty() && std::ranges::all_of(head, is_capital));
  }

  enum class Kind { key_and_value, number, lower_case, other };

  [[nodiscard]] static Kind kind_of(std::string_view label) {
    if (label.find('=', 1) != std::string_view::npos) {
      return Kind::key_and_value;
    }
    if (is_digit(label.front())) {
      return Kind::number;
    }
    return is_lower_case(label.front()) ? Kind::lower_case : Kind::other;
  }

  using Labels = std::set<std::string, std::less<>>;

  /// Those of the lines that are surely tokens. Few files need them, so they are read on first use.
  const Labels& labels() {
    if (!labels_) {
      labels_.emplace();
      Cells cells;
      ColumnSurvey::for_each_line(*reader_, [&](std::string_view line, bool leads) {
        cells.clear();
        syntax_->split(line, cells);
        const bool is_sure = !trimmed(line).starts_with('#') || (!leads && !states_a_value(line));
        if (is_sure && std::ssize(cells) == syntax_->columns && !cells[label_column_].empty()) {
          labels_->emplace(cells[label_column_]);
          kinds_.insert(kind_of(cells[label_column_]));
        }
      });
    }
    return *labels_;
  }

  TextReader* reader_;
  const ColumnSyntax* syntax_;
  int label_column_;
  std::optional<Labels> labels_;
  std::set<Kind> kinds_;  ///< Of `labels_`.
};

}  // namespace hades::detail
