// Replaces a file in one step, so that a crash leaves either the old content or the new.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include <sys/stat.h>
#include <unistd.h>

#include <hades/io/detail/open_file.hpp>

namespace hades::detail {

/// What the names of the hidden files that serve `destination` begin with.
[[nodiscard]] inline std::string hidden_prefix(const std::filesystem::path& destination) {
  return concatenate(".hades-", std::hex, std::filesystem::hash_value(destination.filename()));
}

/// Removes the drafts that writers of `path` left behind when they were killed.
inline void remove_drafts(const std::filesystem::path& path) {
  const std::filesystem::path destination = resolved(path);
  const std::string prefix = hidden_prefix(destination) + '-';
  std::error_code ignored;  // A draft that stays only takes up space.
  for (const auto& file : std::filesystem::directory_iterator(destination.parent_path(), ignored)) {
    if (file.path().filename().string().starts_with(prefix)) {
      std::filesystem::remove(file, ignored);
    }
  }
}

/// A new file beside `target`, removed again unless it replaces the target.
class Draft {
 public:
  /// Throws for all that is known to keep it from replacing the target.
  explicit Draft(const std::filesystem::path& target)
      : target_(target),
        destination_(resolved(target)),
        path_(destination_.parent_path() /
              concatenate(hidden_prefix(destination_), '-', std::random_device{}(), ".part")) {
    require(target.has_filename(), target.string(), ": cannot write: this names no file");
    struct stat old{};
    const bool replaces = stat(destination_.c_str(), &old) == 0;
    if (replaces) {
      require_replaceable(old);
    } else if (errno != ENOENT) {
      fail_to("write", target_);
    }
    file_.reset(std::fopen(path_.c_str(), "wbx"));
    if (!file_) {
      fail_to("write", target_);
    }
    if (replaces) {
      fchmod(fileno(file_.get()), old.st_mode);  // Not every file system has permissions.
    }
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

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
    // The new name is on the disk only once its folder is. Not every folder can be read or synced.
    const OpenFile folder(std::fopen(destination_.parent_path().c_str(), "r"));
    if (folder && fsync(fileno(folder.get())) != 0 && errno != EINVAL) {
      fail_to("write", target_);
    }
  }

 private:
  void require_replaceable(const struct stat& old) const {
    require(S_ISREG(old.st_mode), target_.string(), ": cannot write: it is not a regular file");
    if (access(destination_.c_str(), W_OK) != 0) {
      fail_to("write", target_);
    }
    // In a folder such as /tmp, only an owner may replace a file.
    struct stat folder{};
    const uid_t user = geteuid();
    if (stat(destination_.parent_path().c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
        user != 0 && user != old.st_uid && user != folder.st_uid) {
      fail_to("write", target_, EPERM);
    }
    // A link cannot cross from one mount to another, and neither can a rename.
    const bool is_mounted = link(destination_.c_str(), path_.c_str()) != 0 && errno == EXDEV;
    unlink(path_.c_str());
    require(!is_mounted, target_.string(),
            ": cannot write: the file is mounted by itself, so it cannot be replaced; mount its "
            "folder");
  }

  std::filesystem::path target_;
  std::filesystem::path destination_;  ///< The target with its links followed.
  std::filesystem::path path_;
  OpenFile file_;
};

}  // namespace hades::detail
