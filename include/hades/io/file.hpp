// Reading and writing files and streams. A file is written whole or not at all.
#pragma once

#include <concepts>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include <fcntl.h>
#include <unistd.h>

#include <hades/core/error.hpp>
#include <hades/io/detail/draft.hpp>
#include <hades/io/detail/open_file.hpp>
#include <hades/io/detail/path.hpp>

namespace hades {

/// The bytes of a file or a pipe.
[[nodiscard]] inline std::string read_file(const std::filesystem::path& path) {
  const detail::OpenFile file = detail::open_to_read(path);
  std::size_t step = is_regular_file(detail::status_of(path)) ? file_size(path) + 1 : 4096;
  std::string bytes;
  while (detail::read_more(file.get(), path, step, bytes) == step) {
    step = bytes.size();
  }
  return bytes;
}

/// Afterwards a file holds either all of `bytes` or what it held before, even after a crash. A
/// pipe, /dev/null or an open descriptor such as /dev/stdout is written to where it stands.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (detail::is_stream(path)) {
    const detail::OpenFile stream = detail::open_file(path, "wb");
    if (!stream || std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) != bytes.size() ||
        std::fflush(stream.get()) != 0) {
      detail::fail_to("write", path);
    }
    return;
  }
  detail::Draft draft(path);
  draft.write(bytes);
  draft.replace_target();
}

/// Throws what `write_file` would throw on opening `path`. Call it before long work. It leaves a
/// pipe unopened, since its reader would take the closing for the end.
inline void require_writable(const std::filesystem::path& path) {
  if (const std::optional<int> descriptor = detail::descriptor_of(path)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
      detail::fail_to("write", path, EBADF);
    }
  } else if (!detail::is_stream(path)) {
    const detail::Draft probe(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    detail::fail_to("write", path);
  }
}

/// Makes the folder and those above it, as far as they are missing.
inline void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  require(!error, folder.string(), ": cannot make this folder: ", error.message());
}

}  // namespace hades
