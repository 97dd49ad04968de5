// Open files that close themselves, and reading from them.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <unistd.h>

#include <hades/io/detail/path.hpp>

namespace hades::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// Null if it fails. A descriptor is used as it is: opened anew by name, it would lose its place in
/// the file that it is tied to, and writing would erase that file.
[[nodiscard]] inline OpenFile open_file(const std::filesystem::path& path, const char* mode) {
  const std::optional<int> descriptor = descriptor_of(path);
  return OpenFile(descriptor ? fdopen(dup(*descriptor), mode) : std::fopen(path.c_str(), mode));
}

[[nodiscard]] inline OpenFile open_to_read(const std::filesystem::path& path) {
  OpenFile file = open_file(path, "rb");
  if (!file) {
    fail_to("read", path);
  }
  return file;
}

/// Appends up to `count` bytes of `file` to `bytes`, and returns how many there were.
inline std::size_t read_more(std::FILE* file, const std::filesystem::path& path, std::size_t count,
                             std::string& bytes) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  bytes.resize(before + std::fread(&bytes[before], 1, count, file));
  if (std::ferror(file) != 0) {
    fail_to("read", path);
  }
  return bytes.size() - before;
}

/// The first `count` bytes of a file, or all if it has fewer.
[[nodiscard]] inline std::string read_opening(const std::filesystem::path& path,
                                              std::size_t count) {
  std::string bytes;
  read_more(open_to_read(path).get(), path, count, bytes);
  return bytes;
}

}  // namespace hades::detail
