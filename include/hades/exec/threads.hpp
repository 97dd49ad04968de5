// The executor that spreads tasks over a persistent pool of std::thread workers.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <thread>

#include <hades/core/error.hpp>
#include <hades/exec/detail/thread_pool.hpp>
#include <hades/exec/serial.hpp>

namespace hades {

/// Copies share one pool. The calling thread is worker 0, so `Threads{1}` starts no thread.
/// A call made while the pool is busy, from a task or from another thread, runs serially.
class Threads {
 public:
  static constexpr int max_count = 1024;

  /// A count of 0 means one worker per core.
  explicit Threads(int count = 0) : count_(resolve(count)) {
    if (count_ > 1) {
      pool_ = std::make_shared<detail::ThreadPool>(count_ - 1);
    }
  }

  static void validate(int count) {
    require<OptionError>(count >= 0 && count <= max_count, "the thread count must be from 0 to ",
                         max_count, ", not ", count);
  }

  /// The number of workers that `count` stands for.
  [[nodiscard]] static int resolve(int count) {
    validate(count);
    return count > 0 ? count : std::clamp<int>(std::thread::hardware_concurrency(), 1, max_count);
  }

  [[nodiscard]] int workers() const { return count_; }

  void for_each(int count, std::invocable<int, int> auto&& task) const {
    if (count < 2 || !pool_ || !pool_->try_run(count, std::ref(task))) {
      Serial{}.for_each(count, task);
    }
  }

 private:
  int count_;
  std::shared_ptr<detail::ThreadPool> pool_;
};

}  // namespace hades
