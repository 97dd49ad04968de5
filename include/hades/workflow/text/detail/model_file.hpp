// How names and data formats are kept in the file of a chain, multiclass or multilabel model.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/json.hpp>
#include <hades/workflow/text/format.hpp>
#include <hades/workflow/text/vocabulary.hpp>

namespace hades::detail {

/// Names are bytes in any encoding. Each is followed by a zero byte, which no text file holds.
[[nodiscard]] inline Json save_names(const Dictionary& names) {
  std::string text;
  for (int number = 0; number < names.size(); ++number) {
    require(names.name(number).find('\0') == std::string_view::npos, "a name holds a zero byte");
    text.append(names.name(number)).push_back('\0');
  }
  return pack(text);
}

[[nodiscard]] inline Dictionary load_names(const Json& saved) {
  constexpr std::size_t batch_size = 256;
  const std::string text = unpack_text(saved);
  require(text.empty() || text.back() == '\0', "a name is cut short");
  Dictionary names;
  std::vector<std::string_view> batch;
  for (std::string_view rest = text; !rest.empty(); batch.clear()) {
    while (!rest.empty() && batch.size() < batch_size) {
      rest.remove_prefix(batch.emplace_back(rest.data()).size() + 1);
    }
    const auto expected = names.size() + std::ssize(batch);
    add_all(names, batch.size(), [&](std::size_t index) { return batch[index]; });
    require(names.size() == expected, "a name is repeated");
  }
  return names;
}

/// In the order of `FirstColumn`.
inline constexpr std::array<std::string_view, 3> first_column_names{"text", "numbers",
                                                                    "running number"};

/// Files of format 1 do not say, and so nothing is assumed.
[[nodiscard]] inline FirstColumn load_first_column(const Json& saved) {
  const std::string name = saved.value("first_column", "numbers");
  const auto found = std::ranges::find(first_column_names, name);
  require(found != first_column_names.end(), "the first column is ", excerpt(name));
  return static_cast<FirstColumn>(found - first_column_names.begin());
}

[[nodiscard]] inline Json save_format(const TextFormat& format) {
  return {{"name", format.name},
          {"columns", format.columns},
          {"label_column", format.label_column},
          {"template", pack(format.features.text())},
          {"tabs", format.tabs},
          {"first_column", first_column_names[static_cast<std::size_t>(format.first_column)]}};
}

[[nodiscard]] inline TextFormat load_format(const Json& saved, bool of_sequences) {
  TextFormat format{.name = saved.at("name").get<std::string>(),
                    .columns = unpack_int(saved.at("columns")),
                    .label_column = unpack_int(saved.at("label_column")),
                    .tabs = saved.value("tabs", false),
                    .first_column = load_first_column(saved)};
  require(of_sequences ? std::ranges::count(TextFormat::sequence_formats, format.name) == 1
                       : format.name == "libsvm",
          "the data format is ", excerpt(format.name));
  if (format.has_columns()) {
    require(format.label_column >= 0 && format.label_column < format.columns,
            "the label column is ", format.label_column, " of ", format.columns);
    format.features = FeatureTemplate(TextReader(unpack_text(saved.at("template")), "template"),
                                      format.columns, format.label_column);
  }
  return format;
}

}  // namespace hades::detail
