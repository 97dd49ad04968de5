// Checks that all ranks read the same data. Each reads its own copy of the files, and one that is
// stale, cut short or in another order would train a wrong model and certify it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <hades/core/detail/gather.hpp>
#include <hades/core/settings.hpp>
#include <hades/io/detail/path.hpp>

namespace hades::detail {

/// A pipe would give all its bytes to one rank, or some to each.
inline void require_file_for_each_rank(const Group& group, const std::filesystem::path& path) {
  require<OptionError>(group.size() == 1 || path.empty() || !is_stream(path), path.string(),
                       ": several ranks cannot share a pipe; give a file that each can read");
}

/// Collective. `digests` sum up what this rank has read from each of `paths`, of which all ranks
/// must have equally many.
inline void require_same_copies(const Group& group, std::span<const std::filesystem::path> paths,
                                std::span<const std::uint64_t> digests) {
  const std::vector<std::vector<std::uint64_t>> all = gather_arrays(group, digests);
  for (int rank = 1; rank < group.size(); ++rank) {
    for (std::size_t file = 0; file < paths.size(); ++file) {
      require(all[rank].at(file) == all.front().at(file), paths[file].string(),
              ": the copy of rank ", rank,
              " differs from that of rank 0; all ranks need the same data in the same order");
    }
  }
}

inline void require_same_copies(const Group& group, const std::filesystem::path& path,
                                std::uint64_t digest) {
  require_same_copies(group, std::span(&path, 1), std::span(&digest, 1));
}

/// Collective. All ranks must pass settings of the same names.
inline void require_same_settings(const Group& group, const Settings& settings) {
  for (const Setting& setting : settings) {
    const std::vector<std::string> values = group.gather(setting.value);
    for (int rank = 1; rank < group.size(); ++rank) {
      require(values[rank] == values.front(), "rank ", rank, " has ", setting.name, " '",
              values[rank], "', but rank 0 has '", values.front(), "'; do their files differ?");
    }
  }
}

}  // namespace hades::detail
