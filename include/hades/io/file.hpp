// Whole files, read in one piece and written atomically.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

#include <hades/core/error.hpp>

namespace hades {

namespace detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_to(std::string_view verb, const std::filesystem::path& path,
                                 int code = errno) {
  fail(path.string(), ": cannot ", verb, ": ", std::generic_category().message(code));
}

/// What the names of all drafts for `destination` begin with.
[[nodiscard]] inline std::string draft_prefix(const std::filesystem::path& destination) {
  return concatenate(".hades-", std::hex, std::filesystem::hash_value(destination.filename()), '-');
}

/// A new file beside `target`, removed again unless it replaces the target.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target)
      : target_(target), destination_(std::filesystem::weakly_canonical(target)) {
    if (std::filesystem::exists(destination_)) {
      require(std::filesystem::is_regular_file(destination_), target.string(),
              ": cannot write: it is not a regular file");
      if (access(destination_.c_str(), W_OK) != 0) {
        fail_to("write", target_);
      }
    }
    path_ = destination_.parent_path() /
            concatenate(draft_prefix(destination_), std::random_device{}(), ".part");
    file_.reset(std::fopen(path_.c_str(), "wbx"));
    if (!file_) {
      fail_to("write", target_);
    }
    if (const auto old = std::filesystem::status(destination_); std::filesystem::exists(old)) {
      std::filesystem::permissions(path_, old.permissions());
    }
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  /// Appends to what has been written.
  void write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
      fail_to("write", target_);
    }
  }

  /// Makes the next write replace the first bytes.
  void rewind() {
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      fail_to("write", target_);
    }
  }

  void replace_target() {
    if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
        std::rename(path_.c_str(), destination_.c_str()) != 0) {
      fail_to("write", target_);
    }
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path destination_;  ///< The target with its links followed.
  std::filesystem::path path_;
  OpenFile file_;
};

}  // namespace detail

/// The bytes of a file or a pipe.
[[nodiscard]] inline std::string read_file(const std::filesystem::path& path) {
  const detail::OpenFile file(std::fopen(path.c_str(), "rb"));
  if (!file) {
    detail::fail_to("read", path);
  }
  const bool has_size = std::filesystem::is_regular_file(path);
  std::string bytes(has_size ? std::filesystem::file_size(path) + 1 : 4096, '\0');
  std::size_t filled = 0;
  while ((filled += std::fread(&bytes[filled], 1, bytes.size() - filled, file.get())) ==
         bytes.size()) {
    bytes.resize(2 * filled);
  }
  if (std::ferror(file.get()) != 0) {
    detail::fail_to("read", path);
  }
  bytes.resize(filled);
  return bytes;
}

/// Afterwards `path` holds either all of `bytes` or what it held before, even after a crash.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  detail::Draft draft(path);
  draft.write(bytes);
  draft.replace_target();
}

/// Removes the drafts that writers of `path` left behind when they were killed.
inline void remove_drafts(const std::filesystem::path& path) {
  const auto destination = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  std::error_code ignored;  // A draft that stays only takes up space.
  for (const auto& file : std::filesystem::directory_iterator(destination.parent_path(), ignored)) {
    if (file.path().filename().string().starts_with(detail::draft_prefix(destination))) {
      std::filesystem::remove(file, ignored);
    }
  }
}

/// Throws what `write_file` would throw on opening `path`. Call it before long work.
inline void require_writable(const std::filesystem::path& path) {
  const detail::Draft probe(path);
}

/// Throws an OptionError if writing `output` would replace one of `others`. Empty paths are unset.
inline void require_not_among(const std::filesystem::path& output,
                              std::span<const std::filesystem::path> others) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code ignored;  // Reading or writing the path will name the fault.
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  const std::filesystem::path target = output.empty() ? output : resolved(output);
  for (const std::filesystem::path& other : others) {
    require<OptionError>(target.empty() || other.empty() || target != resolved(other),
                         output.string(),
                         ": the command also uses this file, so it cannot be an output");
  }
}

/// The extension with its dot, in lower case.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  return extension;
}

}  // namespace hades
