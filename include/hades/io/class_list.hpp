// Reads the file that lists the classes of a segmentation data set, such as classes.txt.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/detail/images/class_line.hpp>
#include <hades/io/legend.hpp>

namespace hades {

namespace detail {

/// Whether a name suggests pixels without a label. It may still be a class, like a void in a weld.
[[nodiscard]] inline bool sounds_void(const std::string& name) {
  return is_among(stripped(lower_case(name), "_()<>[]"),
                  "void ignore ignored ignore_index ignore_label unlabelled unlabeled unannotated "
                  "undefined nodata no_data dontcare dont_care");
}

/// Whether `known` is `name`, but for the marks and numbers that a model may have kept around it.
[[nodiscard]] inline bool spells(std::string_view known, std::string_view name) {
  constexpr std::string_view marks = "0123456789 :=|.-<>()[]\"'";
  const std::size_t start = known.find(name);
  return start != std::string_view::npos && stripped(known.substr(0, start), marks).empty() &&
         stripped(known.substr(start + name.size()), marks).empty();
}

/// Gathers the lines of a class list, and then settles their indices together.
class ClassListReader {
 public:
  explicit ClassListReader(TextReader reader) : reader_(std::move(reader)) {}

  [[nodiscard]] Legend read() {
    read_lines();
    const std::optional<ClassLine> heading = take_heading();
    take_trailing_indices();
    // Above names alone a heading could be a class, and a wrong guess would shift all the others.
    if (heading && !lines_.front().index && !lines_.front().colour) {
      fail_as_heading(*heading);
    }
    if (std::ranges::none_of(lines_, numbers_a_class)) {
      count_from_zero();
    }
    Legend legend;
    for (const ClassLine& line : lines_) {
      add(line, legend);
    }
    require(!legend.empty(), reader_.name(), ": lists no classes");
    std::ranges::sort(legend.classes, {}, &LegendEntry::index);
    return legend;
  }

 private:
  static constexpr std::size_t most_classes = 255;
  static constexpr std::size_t most_lines = 1024;  // Bounds the comparisons of all pairs.
  static constexpr std::string_view column_words =
      "id ids idx index indices no nr number value values pixel code class classes classname "
      "classid label labels category categories name names colour color rgb hex";

  [[nodiscard]] static bool is_void(const ClassLine& line) {
    const bool is_usual_index = line.index == void_index || line.index == wide_void_index;
    return line.name == void_name || (is_usual_index && sounds_void(line.name));
  }

  [[nodiscard]] static bool numbers_a_class(const ClassLine& line) {
    return line.index && !is_void(line);
  }

  [[noreturn]] void fail_at(const ClassLine& line, const auto&... cause) const {
    fail(reader_.name(), ':', line.number, ": ", concatenate(cause...));
  }

  void read_lines() {
    while (const std::optional<std::string_view> line = reader_.next_line()) {
      const std::string_view text = trimmed(*line);
      if (stripped(text, ",; \t\v\f\"").empty() || text.starts_with('#')) {
        continue;
      }
      if (lines_.empty() && (text.starts_with('{') || text.ends_with('{') || text == "[")) {
        reader_.fail("this is no list of lines; expected INDEX NAME [RED GREEN BLUE] on each");
      }
      if (lines_.size() == most_lines) {
        reader_.fail("more than ", most_classes, " classes");
      }
      lines_.push_back(parse_class_line(text, reader_));
    }
    require(!lines_.empty(), reader_.name(), ": lists no classes");
  }

  /// Whether a line names columns, as "id,name" and "Klasse,R,G,B" do, or announces a list.
  [[nodiscard]] static bool looks_like_heading(const ClassLine& line) {
    std::string text = lower_case(line.name);
    std::erase(text, '"');
    std::ranges::replace(text, '_', ' ');
    const std::vector<std::string> words = class_fields(text);
    const auto is_column = [](const std::string& word) { return is_among(word, column_words); };
    return !line.index && !line.colour &&
           (std::ranges::all_of(words, is_column) || text.find(':') == text.size() - 1 ||
            text.find(" r g b") != std::string::npos || text.starts_with("r g b ") ||
            text.find("red green blue") != std::string::npos);
  }

  [[nodiscard]] std::optional<ClassLine> take_heading() {
    if (lines_.size() < 2 || !looks_like_heading(lines_.front())) {
      return std::nullopt;
    }
    const ClassLine heading = lines_.front();
    lines_.erase(lines_.begin());
    return heading;
  }

  [[noreturn]] void fail_as_heading(const ClassLine& line) const {
    fail_at(line, excerpt(line.name), " may be a heading or a class; put # before a heading, or ",
            "start each class's line with its index");
  }

  /// A background may go without a colour, but several words above coloured classes are suspect.
  void refuse_unknown_heading() const {
    const ClassLine& first = lines_.front();
    const auto has_colour = [](const ClassLine& line) { return line.colour.has_value(); };
    if (lines_.size() > 1 && !first.colour &&
        first.name.find_first_of(" =`") != std::string::npos &&
        std::all_of(lines_.begin() + 1, lines_.end(), has_colour)) {
      fail_as_heading(first);
    }
  }

  /// "sky 1" and "road 2" have indices, whereas "type 1" and "type 2" are names.
  void take_trailing_indices() {
    std::vector<ClassLine> numbered;
    std::set<std::string> names;
    for (const ClassLine& line : lines_) {
      const std::optional<ClassLine> moved = is_void(line) ? line : with_index_last(line);
      if (moved && moved->index && (is_void(*moved) || names.insert(moved->name).second)) {
        numbered.push_back(*moved);
      }
    }
    if (numbered.size() == lines_.size()) {
      lines_ = numbered;
    } else if (names.size() > 1 && numbered.size() + 1 == lines_.size() &&
               !with_index_last(lines_.front()) &&
               numbered.front().number != lines_.front().number) {
      fail_as_heading(lines_.front());
    }
  }

  /// labelme puts void first, as -1. Without its background next, that line could also be 0.
  void drop_labelme_void() {
    const ClassLine& first = lines_.front();
    if (first.name != void_name || first.index || lines_.size() < 2) {
      return;
    }
    if (stripped(lower_case(lines_[1].name), "_") != "background") {
      fail_at(first, void_name, " may count as 0 or not at all; start each line with its index");
    }
    lines_.erase(lines_.begin());
  }

  void count_from_zero() {
    refuse_unknown_heading();
    drop_labelme_void();
    int next = 0;
    std::vector<const ClassLine*> misnumbered;  // Such as "1_sky" in the place of class 0.
    bool all_start_with_index = true;
    for (ClassLine& line : lines_) {
      if (line.index) {
        continue;
      }
      line.index = next++;
      const auto own = parse_number<int>(line.name.substr(0, line.name.find_first_not_of(digits)));
      all_start_with_index = all_start_with_index && own && *own <= void_index;
      if (own != line.index) {
        misnumbered.push_back(&line);
      }
    }
    if (all_start_with_index && !misnumbered.empty()) {
      const ClassLine& line = *misnumbered.front();
      fail_at(line, excerpt(line.name), " would be class ", line.index.value_or(0),
              ", since names alone count from 0; write each line as INDEX NAME");
    }
  }

  void add(const ClassLine& line, Legend& legend) const {
    if (!line.index) {
      fail_at(line,
              "either every line starts with a class index or none does; start a comment with #");
    }
    const LegendEntry entry{*line.index, line.name, line.colour};
    for (const ClassLine& other : std::span(lines_.data(), &line)) {
      const bool same_index = other.index == line.index && !(is_void(line) && is_void(other));
      const bool same_colour =
          line.colour && other.colour == line.colour && !is_void(line) && !is_void(other);
      if (same_index || same_colour) {
        fail_at(line, excerpt(line.name), " has the same ", same_index ? "index" : "colour", " as ",
                excerpt(other.name));
      }
    }
    if (is_void(line)) {
      legend.declare_void(entry.index, entry.colour);
      return;
    }
    if (legend.size() == most_classes) {
      fail_at(line, "more than ", most_classes, " classes");
    }
    if (entry.index > void_index) {
      fail_at(line, "the class index is ", entry.index, ", expected 0 to ", void_index);
    }
    legend.classes.push_back(entry);
  }

  TextReader reader_;
  std::vector<ClassLine> lines_;
};

}  // namespace detail

/// One class a line: "INDEX NAME [RED GREEN BLUE]" or another common order of these, or names
/// alone, which count from 0. Lines that start with '#' are skipped, and so is a table's heading. A
/// line with the name `void_name` declares a void value.
[[nodiscard]] inline Legend read_legend(TextReader reader) {
  return detail::ClassListReader(std::move(reader)).read();
}

}  // namespace hades
