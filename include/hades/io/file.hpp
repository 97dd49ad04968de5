// Files and folders. A file is written whole or not at all.
#pragma once

#include <cerrno>
#include <concepts>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include <unistd.h>

#include <hades/core/ascii.hpp>
#include <hades/core/error.hpp>

namespace hades {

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

[[nodiscard]] inline OpenFile open_to_read(const std::filesystem::path& path) {
  OpenFile file(std::fopen(path.c_str(), "rb"));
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

/// Returns action(), with `place` in front of the message of whatever it objects to.
template <std::invocable Action>
std::invoke_result_t<Action> blaming(Action&& action, const auto&... place) {
  try {
    return action();
  } catch (const Error& error) {
    fail(place..., ": ", error.what());
  }
}

/// A new file beside `target`, removed again unless it replaces the target.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target)
      : target_(target), destination_(resolved(target)) {
    if (exists(status_of(destination_))) {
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
    if (const auto old = status_of(destination_); exists(old)) {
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
  const detail::OpenFile file = detail::open_to_read(path);
  std::size_t step = is_regular_file(status_of(path)) ? file_size(path) + 1 : 4096;
  std::string bytes;
  while (detail::read_more(file.get(), path, step, bytes) == step) {
    step = bytes.size();
  }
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
  const std::filesystem::path target = output.empty() ? output : resolved(output);
  for (const std::filesystem::path& other : others) {
    require<OptionError>(target.empty() || other.empty() || target != resolved(other),
                         output.string(),
                         ": the command also uses this file, so it cannot be an output");
  }
}

/// Makes the folder and those above it, as far as they are missing.
inline void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  require(!error, folder.string(), ": cannot make this folder: ", error.message());
}

/// The extension with its dot, in lower case.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

}  // namespace hades
