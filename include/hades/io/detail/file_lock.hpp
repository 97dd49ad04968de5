// Keeps two runs from using one file at the same time.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hades/io/detail/draft.hpp>

namespace hades::detail {

/// The lock is on a hidden file beside the target, since each save replaces the target itself. The
/// system lifts it when the process dies. On a file system without locks it keeps nobody out.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& target) {
    const std::filesystem::path destination = resolved(target);
    path_ = destination.parent_path() / (hidden_prefix(destination) + ".lock");
    // The run before may remove the hidden file just after this one has opened it.
    do {
      file_.reset(std::fopen(path_.c_str(), "ae"));
      if (!file_) {
        fail_to("write", target);
      }
      require(flock(fileno(file_.get()), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK,
              target.string(),
              ": it is in use by another run; wait for that, or name another file");
    } while (was_removed());
  }

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { unlink(path_.c_str()); }

 private:
  [[nodiscard]] bool was_removed() const {
    struct stat status{};
    return fstat(fileno(file_.get()), &status) == 0 && status.st_nlink == 0;
  }

  std::filesystem::path path_;
  OpenFile file_;
};

}  // namespace hades::detail
