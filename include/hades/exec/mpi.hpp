// Ranks that meet through MPI. It needs the target hades::mpi.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <hades/exec/distributed.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline bool mpi_allows_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_FUNNELED;
}

/// MPI's default error handler ends the job, so no call's status is read.
class MpiTransport : public Transport {
 public:
  explicit MpiTransport(MPI_Comm communicator) : communicator_(communicator) {
    MPI_Comm_rank(communicator, &share_.index);
    MPI_Comm_size(communicator, &share_.count);
  }

  [[nodiscard]] Share share() const override { return share_; }
  [[nodiscard]] bool allows_threads() const override { return mpi_allows_threads(); }

  std::vector<std::string> gather(std::string_view bytes) override {
    const std::int64_t own_length = std::ssize(bytes);
    std::vector<std::int64_t> lengths(share_.count);
    MPI_Allgather(&own_length, 1, MPI_INT64_T, lengths.data(), 1, MPI_INT64_T, communicator_);
    const Slices slices(lengths);
    std::string joined(slices.total, '\0');
    MPI_Allgatherv(bytes.data(), slices.lengths[share_.index], MPI_BYTE, joined.data(),
                   slices.lengths.data(), slices.starts.data(), MPI_BYTE, communicator_);
    std::vector<std::string> all;
    all.reserve(share_.count);
    for (int rank = 0; rank < share_.count; ++rank) {
      all.push_back(joined.substr(slices.starts[rank], slices.lengths[rank]));
    }
    return all;
  }

  /// MPI_Allreduce leaves the order of the additions open. Here each rank adds up one slice of all
  /// vectors in rank order and hands it to the others, which is the traffic of a ring reduction.
  void sum(std::span<double> values) override {
    const int ranks = share_.count;
    std::vector<std::int64_t> lengths(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      lengths[rank] = (std::ssize(values) + rank) / ranks;
    }
    const Slices sent(lengths);
    const int length = sent.lengths[share_.index];
    const Slices received(std::vector<std::int64_t>(ranks, length));
    parts_.resize(received.total);
    MPI_Alltoallv(values.data(), sent.lengths.data(), sent.starts.data(), MPI_DOUBLE, parts_.data(),
                  received.lengths.data(), received.starts.data(), MPI_DOUBLE, communicator_);
    for (int rank = 1; rank < ranks; ++rank) {
      for (int index = 0; index < length; ++index) {
        parts_[index] += parts_[received.starts[rank] + index];
      }
    }
    MPI_Allgatherv(parts_.data(), length, MPI_DOUBLE, values.data(), sent.lengths.data(),
                   sent.starts.data(), MPI_DOUBLE, communicator_);
  }

 private:
  /// A buffer cut into one piece per rank, as MPI takes it.
  struct Slices {
    explicit Slices(const std::vector<std::int64_t>& sizes) {
      constexpr int limit = std::numeric_limits<int>::max();
      for (const std::int64_t size : sizes) {
        require(size <= limit - total, "a message between ranks has over ", limit, " items");
        starts.push_back(total);
        lengths.push_back(static_cast<int>(size));
        total += lengths.back();
      }
    }

    std::vector<int> starts;
    std::vector<int> lengths;
    int total = 0;
  };

  MPI_Comm communicator_;
  Share share_;
  std::vector<double> parts_;
};

}  // namespace detail

/// The ranks of a communicator. MPI must be running, and only the thread that calls `train` uses
/// it. With less than MPI_THREAD_FUNNELED, `Distributed` refuses more than one thread.
[[nodiscard]] inline Group mpi_group(MPI_Comm communicator = MPI_COMM_WORLD) {
  return Group(std::make_shared<detail::MpiTransport>(communicator));
}

/// Starts MPI and ends it, for a program that makes no MPI calls of its own.
class MpiRuntime {
 public:
  MpiRuntime() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;
  ~MpiRuntime() { MPI_Finalize(); }
};

}  // namespace hades
