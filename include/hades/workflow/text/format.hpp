// How a model's data files are read: their format and, for column files, the feature template.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/conll.hpp>
#include <hades/io/crfsuite.hpp>
#include <hades/io/feature_template.hpp>
#include <hades/io/svmlight.hpp>
#include <hades/workflow/text/detail/column_layout.hpp>
#include <hades/workflow/text/options.hpp>

namespace hades {

namespace detail {

/// The sequence format that a file's extension stands for; empty if none.
[[nodiscard]] inline std::string format_of_extension(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".dat") {
    return "svmhmm";
  }
  if (extension == ".txt" && extension_of(path.stem()) == ".crfsuite") {
    return "crfsuite";
  }
  if (extension == ".txt" || extension == ".conll") {
    return "conll";
  }
  return extension == ".conllu" || extension == ".crfsuite" ? extension.substr(1) : "";
}

}  // namespace detail

struct TextFormat {
  static constexpr std::array<std::string_view, 4> sequence_formats{"svmhmm", "conll", "conllu",
                                                                    "crfsuite"};

  std::string name = "libsvm";
  int columns = 0;  ///< This and the rest matter to column files only.
  int label_column = 0;
  FeatureTemplate features{};
  bool tabs = false;  ///< Whether tabs alone separate the training file's columns.
  detail::FirstColumn first_column = detail::FirstColumn::numbers;

  [[nodiscard]] bool has_columns() const { return name == "conll" || name == "conllu"; }

  /// Throws if the user names another format, or names none and the file's extension can only
  /// mean another.
  void require_suits(const std::filesystem::path& path, std::string_view named_format) const {
    require<OptionError>(named_format.empty() || named_format == name, "the format is given as ",
                         detail::excerpt(named_format), ", but the model reads ", name);
    const std::string apparent = detail::format_of_extension(path);
    const bool is_telling = apparent == "conllu" || apparent == "crfsuite";
    require(!named_format.empty() || !is_telling || apparent == name, path.string(),
            ": the extension says ", apparent, ", but the model reads ", name);
  }

  /// Calls `visit` for each sequence of the file. A CoNLL file may lack the label column, and may
  /// lack or add a running number.
  void read(TextReader reader, const SequenceVisitor& visit) const {
    const detail::ColumnLayout layout = survey(reader);
    read_piece(std::move(reader), layout, visit);
  }

  /// The first step of `read`: settles what only the whole file can tell, and moves `reader` past
  /// any heading.
  [[nodiscard]] detail::ColumnLayout survey(TextReader& reader) const {
    if (name == "conll") {
      return {reader, {columns, label_column, tabs, first_column, features.reads(0)}};
    }
    if (name == "libsvm") {
      detail::skip_count_line(reader);
    }
    return {};
  }

  /// The second step, for any run of whole sequences in the file that was surveyed.
  void read_piece(TextReader reader, const detail::ColumnLayout& layout,
                  const SequenceVisitor& visit) const {
    if (has_columns()) {
      read_columns(std::move(reader), layout, visit);
    } else if (name == "crfsuite") {
      read_crfsuite(std::move(reader), visit);
    } else if (name == "svmhmm") {
      read_svmhmm(std::move(reader), visit);
    } else {
      detail::read_libsvm_piece(reader, visit);
    }
  }

  /// Replaces `out` by the labels and attributes of a sentence, which may lack the label column.
  void expand(const Sentence& sentence, AttributeSequence& out) const {
    const bool labelled = sentence.columns == columns;
    require(labelled || sentence.columns == columns - 1, "the number of columns is ",
            sentence.columns, ", expected ", columns, ", or ", columns - 1, " without labels");
    out.clear();
    for (int position = 0; position < sentence.length(); ++position) {
      const std::string_view label = labelled ? sentence.cell(position, label_column) : "";
      const bool is_unset = name == "conllu" && label_column == detail::conllu_upos && label == "_";
      out.add_token(is_unset ? "" : label, sentence.lines.empty() ? 0 : sentence.lines[position]);
      features.expand(sentence, position, out,
                      labelled ? std::nullopt : std::optional(label_column));
    }
  }

 private:
  void read_columns(TextReader reader, const detail::ColumnLayout& layout,
                    const SequenceVisitor& visit) const {
    const std::string file = reader.name();
    AttributeSequence sequence;
    const auto expand_and_visit = [&](const Sentence& sentence) {
      detail::blaming([&] { expand(sentence, sequence); }, file, ':', sentence.lines.front());
      visit(sequence);
    };
    if (name == "conll") {
      layout.read(reader, expand_and_visit);
    } else {
      read_conllu(std::move(reader), expand_and_visit);
    }
  }
};

namespace detail {

/// The format of which a first line with these cells is typical; empty if none.
[[nodiscard]] inline std::string_view resembled_format(std::span<const std::string_view> cells) {
  const auto is_attribute = [](std::string_view cell) {
    return cell.size() > 2 && cell.find_first_of(":=") != std::string_view::npos;
  };
  if (cells[1].starts_with("qid:")) {
    return "svmhmm";
  }
  if (cells.size() == conllu_columns && cells.front() == "1") {
    return "conllu";
  }
  return cells.size() > 2 && std::ranges::all_of(cells.subspan(1), is_attribute) ? "crfsuite" : "";
}

/// Unless the user has said that the text `is_conll`, a first token that is typical of another
/// format is refused, since it would give nonsense for labels.
inline void check_first_token(TextReader& reader, const ColumnSyntax& syntax, bool is_conll) {
  Cells cells;
  while (cells.empty()) {
    const std::optional<std::string_view> line = reader.next_line();
    require(line.has_value(), reader.name(), ": there are no examples in it");
    if (!trimmed(*line).empty() && holds_token(reader, syntax, *line)) {
      syntax.split(*line, cells);
    }
  }
  if (cells.size() == 1) {
    reader.fail("there is one column, expected at least a word and a label");
  }
  if (const std::string_view other = resembled_format(cells); !is_conll && !other.empty()) {
    reader.fail("this looks like ", other, ", not CoNLL columns; give --format ", other,
                " or --format conll");
  }
  reader.rewind();
}

/// Gives `format` the columns of a CoNLL training file.
inline void take_columns(TextReader& reader, const FormatOptions& options, TextFormat& format) {
  const ColumnSurvey survey(reader);
  const ColumnSyntax syntax = own_syntax(reader, survey, options.label_column);
  check_first_token(reader, syntax, !options.format.empty() || options.label_column);
  format.columns = syntax.columns;
  format.label_column = options.label_column.value_or(format.columns - 1);
  format.tabs = syntax.tabs;
  format.first_column = survey.first_column();
  // A running number needs a word and a label beside it, and every token has one.
  const bool has_marked_token = syntax.comment_lines.size() < survey.marked_lines.size();
  if (format.first_column == FirstColumn::running_number &&
      (format.columns < 3 || format.label_column == 0 || has_marked_token)) {
    format.first_column = FirstColumn::numbers;
  }
}

/// Apart from the labels and a running number, the first column is the word and the others are
/// tags. In CoNLL-U only the form is read, since the other fields are annotations that give the
/// label away.
[[nodiscard]] inline std::string default_template_for(const TextFormat& format) {
  if (format.name == "conllu") {
    return default_template(conllu_form, {});
  }
  std::vector<int> inputs;
  const int first = format.first_column == FirstColumn::running_number ? 1 : 0;
  for (int column = first; column < format.columns; ++column) {
    if (column != format.label_column) {
      inputs.push_back(column);
    }
  }
  return default_template(inputs.front(), std::span(inputs).subspan(1));
}

/// The format of training data whose first file `reader` is about to read.
[[nodiscard]] inline TextFormat choose_format(TextReader& reader, const FormatOptions& options) {
  TextFormat format{.name = options.format.empty() ? format_of_extension(reader.name())
                                                   : options.format};
  require<OptionError>(!format.name.empty(), reader.name(),
                       ": the extension does not tell the format; name it as svmhmm, conll, "
                       "conllu or crfsuite");
  require<OptionError>(std::ranges::count(TextFormat::sequence_formats, format.name) == 1,
                       "the format is ", excerpt(format.name),
                       ", expected svmhmm, conll, conllu or crfsuite");
  if (!format.has_columns()) {
    require<OptionError>(!options.label_column && options.template_file.empty(),
                         "a label column or a template needs a column file, but the format is ",
                         format.name);
    return format;
  }
  if (format.name == "conll") {
    take_columns(reader, options, format);
  } else {
    format.columns = conllu_columns;
    format.label_column = options.label_column.value_or(conllu_upos);
  }
  require<OptionError>(format.label_column >= 0 && format.label_column < format.columns,
                       "the label column is ", format.label_column, ", but ", reader.name(),
                       " has columns 0 to ", format.columns - 1);
  format.features =
      FeatureTemplate(options.template_file.empty()
                          ? TextReader(default_template_for(format), "the default template")
                          : TextReader(options.template_file),
                      format.columns, format.label_column);
  return format;
}

}  // namespace detail

}  // namespace hades
