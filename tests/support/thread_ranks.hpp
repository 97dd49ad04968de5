// Threads that stand in for the ranks of a distributed run.
#pragma once

#include <barrier>
#include <cstring>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include <hades/core/group.hpp>

namespace hades::test {

class ThreadTransport : public Transport {
 public:
  struct Meeting {
    explicit Meeting(int ranks) : messages(ranks), barrier(ranks) {}

    std::vector<std::string> messages;
    std::barrier<> barrier;
  };

  ThreadTransport(Meeting& meeting, int rank) : meeting_(&meeting), rank_(rank) {}

  [[nodiscard]] Share share() const override {
    return {rank_, static_cast<int>(meeting_->messages.size())};
  }

  std::vector<std::string> gather(std::string_view bytes) override {
    meeting_->messages[rank_] = bytes;
    meeting_->barrier.arrive_and_wait();
    std::vector<std::string> all = meeting_->messages;
    meeting_->barrier.arrive_and_wait();
    return all;
  }

  void sum(std::span<double> values) override {
    const auto parts = gather({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = 0;
      for (const std::string& part : parts) {
        double value = 0;
        std::memcpy(&value, &part[index * sizeof value], sizeof value);
        values[index] += value;
      }
    }
  }

 private:
  Meeting* meeting_;
  int rank_;
};

/// Calls action(group) once per rank, all at once. A failure on any rank reaches the caller.
inline void on_ranks(int ranks, const std::function<void(const Group&)>& action) {
  ThreadTransport::Meeting meeting(ranks);
  std::vector<std::future<void>> runs;
  runs.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    runs.push_back(std::async(std::launch::async, [&, rank] {
      const Group group(std::make_shared<ThreadTransport>(meeting, rank));
      group.together([&] { action(group); });
    }));
  }
  for (auto& run : runs) {
    run.get();
  }
}

template <class Example>
std::vector<Example> share_of(const std::vector<Example>& examples, const Group& group) {
  std::vector<Example> own;
  for (std::size_t index = 0; index < examples.size(); ++index) {
    if (group.share().holds(index)) {
      own.push_back(examples[index]);
    }
  }
  return own;
}

}  // namespace hades::test
