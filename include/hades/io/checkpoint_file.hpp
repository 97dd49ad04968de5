// Checkpoints as files.
//
// Each is a container whose map holds the kind "checkpoint" and one byte string, "state". That
// string is streamed, so saving and loading take no memory beyond the state itself.
//
// Rank 0 keeps its state at the path, and rank r at PATH.rankR.a and PATH.rankR.b in turn. Rank 0
// writes last, and its file says which of the two belongs to it. So whenever any rank dies, one
// whole set is left. The ranks need not share a file system.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <boost/crc.hpp>

#include <hades/core/checkpoint.hpp>
#include <hades/io/container.hpp>
#include <hades/io/detail/file_lock.hpp>

namespace hades {

namespace detail {

/// The CBOR that stands before the state: {"kind": "checkpoint", "state": `size` bytes}.
[[nodiscard]] inline std::string checkpoint_opening(std::uint64_t size) {
  std::string opening = std::string(checkpoint_kind) + "\x65state\x5b";
  for (int shift = 56; shift >= 0; shift -= 8) {
    opening += static_cast<char>(size >> shift);
  }
  return opening;
}

/// Visits twice: first to count the bytes.
inline void write_state(const std::filesystem::path& path, const StateVisitor& visitor) {
  std::uint64_t size = 0;
  Archive counter([&](std::string_view bytes) { size += bytes.size(); });
  visitor(counter);

  Draft draft(path);
  ContainerHeader header;
  const std::string_view header_bytes(reinterpret_cast<const char*>(&header), sizeof header);
  boost::crc_32_type checksum;
  const auto write = [&](std::string_view bytes) {
    checksum.process_bytes(bytes.data(), bytes.size());
    draft.write(bytes);
  };
  draft.write(header_bytes);
  write(checkpoint_opening(size));
  Archive archive(write);
  visitor(archive);
  header.checksum = checksum.checksum();
  draft.rewind();
  draft.write(header_bytes);
  draft.replace_target();
}

/// A checkpoint's file that has passed its checksum.
class StateFile {
 public:
  explicit StateFile(const std::filesystem::path& path) : path_(path), file_(open_to_read(path)) {
    if (!is_sound()) {
      const Container other(path);  // It names most faults.
      fail(path.string(), ": its kind is '", other.kind(), "', expected a checkpoint");
    }
  }

  void visit(const StateVisitor& visitor) const {
    const auto visit_state = [&] {
      require(std::fseek(file_.get(), static_cast<long>(start_), SEEK_SET) == 0, "cannot read");
      Archive archive([this](std::span<char> bytes) { require(read(bytes), "cannot read"); },
                      size_);
      visitor(archive);
    };
    blaming(visit_state, path_.string());
  }

 private:
  [[nodiscard]] bool read(std::span<char> bytes) const {
    return std::fread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
  }

  bool is_sound() {
    ContainerHeader header;
    std::string chunk = checkpoint_opening(0);
    if (!read({reinterpret_cast<char*>(&header), sizeof header}) || !read(chunk)) {
      return false;
    }
    size_ = std::filesystem::file_size(path_) - start_;
    if (header.magic != ContainerHeader{}.magic || header.version < 1 ||
        header.version > format_version || chunk != checkpoint_opening(size_)) {
      return false;
    }
    boost::crc_32_type checksum;
    for (std::uint64_t left = size_; !chunk.empty(); left -= chunk.size()) {
      checksum.process_bytes(chunk.data(), chunk.size());
      chunk.resize(std::min<std::uint64_t>(left, 1 << 16));
      if (!read(chunk)) {
        return false;
      }
    }
    return checksum.checksum() == header.checksum;
  }

  std::filesystem::path path_;
  OpenFile file_;
  std::size_t start_ = sizeof(ContainerHeader) + checkpoint_opening(0).size();
  std::uint64_t size_ = 0;
};

class CheckpointFiles : public CheckpointStore {
 public:
  explicit CheckpointFiles(std::filesystem::path path) : path_(std::move(path)) {}

  /// Rank 0 locks for all.
  std::shared_ptr<void> lock(const Group& group) override {
    std::shared_ptr<void> held = lock_.lock();
    if (!held) {
      file_.reset();  // Another run may have saved since.
      group.together([&] {
        require<OptionError>(!is_stream(path_), path_.string(),
                             ": a checkpoint is read back, so it must be a regular file");
        held = group.leads() ? std::shared_ptr<void>(std::make_shared<FileLock>(path_))
                             : std::make_shared<std::monostate>();
      });
      lock_ = held;
    }
    return held;
  }

  bool load(const Group& group, const StateVisitor& visitor) override {
    return group.together([&] {
      if (!file_) {
        open(group);
      }
      if (file_) {
        file_->visit(stamped(latest_, visitor));
      }
      return file_ != nullptr;
    });
  }

  void save(const Group& group, const StateVisitor& visitor) override {
    const Stamp own{group.size(), latest_.number + 1, std::random_device{}()};
    const Stamp stamp = group.gather_values(own).front();
    for (const bool leaders_turn : {false, true}) {
      group.together([&] {
        if (group.leads() == leaders_turn) {
          write_state(path_of(group, stamp.number), stamped(stamp, visitor));
        }
      });
    }
    file_.reset();
    latest_ = stamp;
    if (!group.leads()) {
      std::filesystem::remove(path_of(group, stamp.number + 1));
    }
  }

 private:
  /// What the files of one save have in common.
  struct Stamp {
    std::int64_t ranks = 0;
    std::uint64_t number = 0;  ///< Counted from 1.
    std::uint64_t token = 0;   ///< Random, to tell one run from another.

    bool operator==(const Stamp&) const = default;
    void visit_state(Archive& archive) { archive(ranks, number, token); }
  };

  static StateVisitor stamped(Stamp stamp, const StateVisitor& visitor) {
    return [stamp, &visitor](Archive& archive) {
      Stamp saved = stamp;
      archive(saved);
      require(saved == stamp, "this file belongs to another save than that of rank 0");
      visitor(archive);
    };
  }

  [[nodiscard]] std::filesystem::path path_of(const Group& group, std::uint64_t number) const {
    const std::string suffix =
        group.leads() ? ""
                      : concatenate(".rank", group.share().index, number % 2 == 1 ? ".a" : ".b");
    return path_.string() + suffix;
  }

  void open(const Group& group) {
    for (const int number : {1, 2}) {
      require_writable(path_of(group, number));
      remove_drafts(path_of(group, number));
    }
    Stamp stamp;
    if (group.leads() && has_content(path_)) {
      file_ = std::make_unique<StateFile>(path_);
      file_->visit([&](Archive& archive) {
        archive(stamp);
        archive.check(stamp.number > 0, "the number of the save");
        require(stamp.ranks == group.size(), "the checkpoint was made with ranks '", stamp.ranks,
                "', not '", group.size(), "'", start_afresh);
      });
    }
    latest_ = group.gather_values(stamp).front();
    if (!group.leads() && latest_.number > 0) {
      file_ = std::make_unique<StateFile>(path_of(group, latest_.number));
    }
  }

  std::filesystem::path path_;
  std::weak_ptr<void> lock_;
  Stamp latest_;
  std::unique_ptr<StateFile> file_;  ///< This rank's part of `latest_`, once it has been opened.
};

}  // namespace detail

/// A checkpoint at `path`, saved after every `interval` seconds of training and when a run ends.
/// If the file exists, a learner resumes from it, or throws and leaves it whole if it is from other
/// data or options, or if another run is using it. The object itself serves one run at a time.
[[nodiscard]] inline Checkpoint checkpoint_file(std::filesystem::path path,
                                                double interval = Checkpoint::default_interval) {
  return Checkpoint(std::make_shared<detail::CheckpointFiles>(std::move(path)), interval);
}

}  // namespace hades
