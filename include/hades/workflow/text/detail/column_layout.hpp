// Matches the columns of a CoNLL file to those that a model was trained on. The file may lack the
// labels, and may lack or add a running number.
#pragma once

#include <string_view>

#include <hades/io/conll.hpp>
#include <hades/io/detail/columns/column_comments.hpp>
#include <hades/io/detail/columns/columns.hpp>

namespace hades::detail {

/// The columns of the training file.
struct TrainedColumns {
  int count = 0;
  int label = 0;
  bool tabs = false;
  FirstColumn first = FirstColumn::numbers;
  bool first_is_read = true;  ///< By the template.
};

class ColumnLayout {
 public:
  ColumnLayout() = default;

  /// Surveys the file, and leaves `reader` where it was.
  ColumnLayout(TextReader& reader, const TrainedColumns& trained) {
    const ColumnSurvey survey(reader);
    syntax_ = survey.syntax(survey.needs_tabs() || (trained.tabs && allows_tabs(survey, trained)));
    if (survey.tokens > 0) {
      added_columns_ = count_added_columns(reader, survey, trained);
    }
    const int label = syntax_.columns + added_columns_ == trained.count
                          ? trained.label - added_columns_
                          : syntax_.columns - 1;
    const bool is_numbered =
        added_columns_ == (trained.first == FirstColumn::running_number ? 0 : -1);
    syntax_.comment_lines = CommentFinder(reader, syntax_, label).find(survey, is_numbered);
  }

  /// Reads the file, or a piece of it. The sentences have a running number if the training file
  /// had.
  void read(TextReader& reader, const SentenceVisitor& visit) const {
    if (added_columns_ == 0) {
      read_conll_piece(reader, syntax_, visit);
      return;
    }
    Sentence matched{.columns = syntax_.columns + added_columns_};
    read_conll_piece(reader, syntax_, [&](const Sentence& sentence) {
      matched.cells.clear();
      matched.lines = sentence.lines;
      for (int position = 0; position < sentence.length(); ++position) {
        for (int column = -added_columns_; column < sentence.columns; ++column) {
          matched.cells.push_back(column < 0 ? "" : sentence.cell(position, column));
        }
      }
      visit(matched);
    });
  }

 private:
  /// A list of bare tokens has no tab to go by. Half of its lines must be single words, or a text
  /// with a sentence a line would pass for one.
  [[nodiscard]] static bool allows_tabs(const ColumnSurvey& survey, const TrainedColumns& trained) {
    if (survey.by_tabs.least == 1) {
      return survey.by_tabs.holds && 2 * survey.single_words >= survey.tokens;
    }
    return survey.by_tabs.holds &&
           (survey.by_tabs.least == trained.count || survey.by_tabs.least == trained.count - 1);
  }

  /// 1 if the file lacks the training file's running number, and -1 if only it has one.
  [[nodiscard]] int count_added_columns(const TextReader& reader, const ColumnSurvey& survey,
                                        const TrainedColumns& trained) const {
    const FirstColumn first = survey.first_column();
    const int surplus = syntax_.columns - trained.count;
    if (trained.first == FirstColumn::text && first == FirstColumn::running_number) {
      // Without a column too many, "1" and "2" could be the words of a very short text.
      return surplus == 1 || (surplus == 0 && trained.count > 1 && survey.steps > 1) ? -1 : 0;
    }
    if (trained.first != FirstColumn::running_number || first == FirstColumn::running_number ||
        (first == FirstColumn::numbers && surplus == 0)) {
      return 0;
    }
    require(first == FirstColumn::text || surplus != -1, reader.name(),
            ": a column is missing, and the first has numbers that do not count the tokens; give ",
            "all ", trained.count, " columns, so that it is clear whether they are the words");
    require(!trained.first_is_read, reader.name(),
            ": the first column is no running number, but the model's template reads one");
    require(surplus == -1 || surplus == -2, reader.name(), ": the number of columns is ",
            syntax_.columns, " with no running number, expected ", trained.count - 1, ", or ",
            trained.count - 2, " without labels");
    return 1;
  }

  ColumnSyntax syntax_;
  int added_columns_ = 0;
};

}  // namespace hades::detail
