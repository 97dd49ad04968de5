// Options whose value is a path. `-` stands for standard input or output.
#pragma once

#include <string>

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace hades::cli {

[[nodiscard]] inline Path input_path(const std::string& text) {
  return text == "-" ? "/dev/stdin" : text;
}

[[nodiscard]] inline Path output_path(const std::string& text) {
  return text == "-" ? "/dev/stdout" : text;
}

inline CLI::Option* add_path(CLI::App& verb, const std::string& name, Path& path,
                             const std::string& description, Path (*to_path)(const std::string&)) {
  const auto assign = [&path, to_path](const std::string& text) { path = to_path(text); };
  // An empty path means that the option is unset. It mostly comes from a misspelt shell variable.
  const auto is_named = [](const std::string& text) -> std::string {
    return text.empty() ? "the path is empty" : "";
  };
  return verb.add_option_function<std::string>(name, assign, description)
      ->type_name("PATH")
      ->check(is_named);
}

inline CLI::Option* add_input(CLI::App& verb, const std::string& name, Path& path,
                              const std::string& description) {
  return add_path(verb, name, path, description, input_path);
}

inline CLI::Option* add_output(CLI::App& verb, const std::string& name, Path& path,
                               const std::string& description) {
  return add_path(verb, name, path, description, output_path);
}

}  // namespace hades::cli
