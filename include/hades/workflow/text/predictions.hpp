// Tells a text model's predictions from other files.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <hades/io/text.hpp>
#include <hades/model/dictionary.hpp>
#include <hades/workflow/output_guard.hpp>

namespace hades {

namespace detail {

/// Whether a line is empty, a label, a set of labels, or the `O` that a document's start gets.
[[nodiscard]] inline bool is_prediction(std::string_view line, const Dictionary& labels) {
  const auto is_label = [&](std::string_view name) {
    return labels.find(name) != Dictionary::absent;
  };
  bool is_set = true;
  for_each_field(line, ',', [&](std::string_view name) { is_set = is_set && is_label(name); });
  return line.empty() || line == "O" || is_label(line) || is_set;
}

}  // namespace detail

/// The text files that hold nothing but these labels, which must outlive it.
[[nodiscard]] inline OutputSort predictions_of(const Dictionary& labels) {
  const auto recognises = [&labels](const std::filesystem::path& path) {
    try {
      TextReader reader(path);
      std::optional<std::string_view> line = reader.next_line();
      while (line && detail::is_prediction(*line, labels)) {
        line = reader.next_line();
      }
      return !line;
    } catch (const Error& /*no text*/) {
      return false;
    }
  };
  return {"prediction of this model", recognises};
}

}  // namespace hades
