// What a path stands for: a file, a folder, a stream, or a descriptor that is open already.
#pragma once

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <hades/core/detail/ascii.hpp>
#include <hades/core/error.hpp>

namespace hades::detail {

/// A path that cannot be looked up, such as one that is too long, counts as absent.
[[nodiscard]] inline std::filesystem::file_status status_of(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::status(path, absent);
}

/// The absolute path with its links followed: one spelling for each file, existing or not.
[[nodiscard]] inline std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;  // Reading or writing the path will name the fault.
  const auto found =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : found;
}

/// The extension with its dot, in lower case.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

[[noreturn]] inline void fail_to(std::string_view verb, const std::filesystem::path& path,
                                 int code = errno) {
  fail(path.string(), ": cannot ", verb, ": ", std::generic_category().message(code));
}

/// The number of the descriptor that a path such as /dev/stdout or /dev/fd/3 leads to.
[[nodiscard]] inline std::optional<int> descriptor_of(std::filesystem::path path) {
  constexpr int most_links = 40;  // As Linux follows.
  std::error_code no_link;
  for (int links = 0; links < most_links && !no_link; ++links) {
    const std::string name = path.filename().string();
    const char* const end = name.data() + name.size();
    int number = -1;
    if (std::from_chars(name.data(), end, number).ptr == end && number >= 0 &&
        resolved(path.parent_path()) == resolved("/dev/fd")) {
      return number;
    }
    path = path.parent_path() / read_symlink(path, no_link);
  }
  return std::nullopt;
}

/// Whether the path is read or written once, from where it stands: a pipe, a terminal, /dev/null,
/// or an open descriptor, whatever the shell has tied that to.
[[nodiscard]] inline bool is_stream(const std::filesystem::path& path) {
  const std::filesystem::file_status status = status_of(path);
  return is_fifo(status) || is_character_file(status) || descriptor_of(path);
}

/// Whether what is written to the path is thrown away.
[[nodiscard]] inline bool is_null_device(const std::filesystem::path& path) {
  return resolved(path) == "/dev/null";
}

/// Whether the path is a regular file that holds something.
[[nodiscard]] inline bool has_content(const std::filesystem::path& path) {
  return !is_stream(path) && is_regular_file(status_of(path)) && file_size(path) > 0;
}

}  // namespace hades::detail
