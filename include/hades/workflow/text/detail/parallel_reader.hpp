// Goes through a text file on several threads, which each parse a piece of whole sequences.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/exec/threads.hpp>
#include <hades/workflow/text/detail/line_roles.hpp>
#include <hades/workflow/text/format.hpp>

namespace hades::detail {

class TextPieces {
 public:
  TextPieces(const TextFormat& format, const std::filesystem::path& path)
      : format_(format.name),
        reader_(path),
        layout_(format.survey(reader_)),
        roles_(reader_.line_number(), LineRole::other),
        line_(reader_.next_line()) {}

  [[nodiscard]] const ColumnLayout& layout() const { return layout_; }

  /// One for each line that has been taken. Whoever parses a piece marks its tokens.
  [[nodiscard]] std::vector<LineRole>& roles() { return roles_; }

  /// Up to `count` pieces; none at the end of the file.
  [[nodiscard]] std::vector<TextReader> take(int count) {
    std::vector<TextReader> pieces;
    while (line_ && std::ssize(pieces) < count) {
      pieces.push_back(next_piece());
    }
    return pieces;
  }

 private:
  [[nodiscard]] TextReader next_piece() {
    constexpr std::size_t least_bytes = 1 << 15;
    const long lines_before = reader_.line_number() - 1;
    const bool has_documents = format_ == "conll";
    std::string text;
    last_qid_.reset();
    for (; line_ && (text.size() < least_bytes || !may_cut_before(*line_));
         line_ = reader_.next_line()) {
      text.append(*line_).push_back('\n');
      roles_.push_back(has_documents && starts_document(*line_) ? LineRole::document_start
                                                                : LineRole::other);
    }
    return {std::move(text), reader_.name(), lines_before};
  }

  /// It is asked about each line in turn, once a piece is long enough.
  [[nodiscard]] bool may_cut_before(std::string_view line) {
    if (format_ != "svmhmm") {
      return format_ == "libsvm" || trimmed(line).empty();
    }
    const std::optional<std::int64_t> qid = qid_of(line);
    return qid && std::exchange(last_qid_, qid).value_or(*qid) != *qid;
  }

  [[nodiscard]] static std::optional<std::int64_t> qid_of(std::string_view line) {
    constexpr std::string_view key = "qid:";
    line = line.substr(0, line.find('#'));
    const std::size_t start = line.find(key);
    line = start == std::string_view::npos ? "" : line.substr(start + key.size());
    return parse_number<std::int64_t>(take_token(line));
  }

  std::string format_;
  TextReader reader_;
  ColumnLayout layout_;
  std::vector<LineRole> roles_;
  std::optional<std::string_view> line_;  ///< The first that is in no piece yet.
  std::optional<std::int64_t> last_qid_;
};

/// Calls use(answer(sequence)) for each sequence of the file: `answer` on any thread, and `use` on
/// this one, in the file's order. Throws if there is none. Returns what each line holds.
template <std::invocable<const AttributeSequence&> Answer>
std::vector<LineRole> answer_each(const TextFormat& format, const std::filesystem::path& path,
                                  const Threads& threads, Answer&& answer, auto&& use) {
  constexpr int pieces_per_worker = 8;
  TextPieces file(format, path);
  bool has_any = false;
  for (std::vector<TextReader> pieces;
       !(pieces = file.take(pieces_per_worker * threads.workers())).empty();) {
    std::vector<std::vector<std::invoke_result_t<Answer, const AttributeSequence&>>> answers(
        pieces.size());
    threads.for_each(static_cast<int>(pieces.size()), [&](int piece, int /*worker*/) {
      format.read_piece(std::move(pieces[piece]), file.layout(),
                        [&](const AttributeSequence& source) {
                          answers[piece].push_back(answer(source));
                          for (int position = 0; position < source.length(); ++position) {
                            file.roles()[source.line(position) - 1] = LineRole::token;
                          }
                        });
    });
    for (auto& found : std::views::join(answers)) {
      use(std::move(found));
      has_any = true;
    }
  }
  require(has_any, path.string(), ": there are no examples in it");
  return std::move(file.roles());
}

}  // namespace hades::detail
