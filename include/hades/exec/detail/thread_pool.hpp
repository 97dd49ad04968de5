// Helper threads that join the caller in one loop at a time. Loops may be microseconds long, so an
// idle helper polls briefly before it sleeps, and the caller never waits for one to wake.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace hades::detail {

class ThreadPool {
 public:
  using Task = std::function<void(int index, int worker)>;

  explicit ThreadPool(int helpers) {
    try {
      for (int worker = 1; worker <= helpers; ++worker) {
        helpers_.emplace_back([this, worker] { serve(worker); });
      }
    } catch (...) {
      close();
      throw;
    }
  }

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { close(); }

  /// Runs the tasks and returns true, or returns false at once if another loop is running.
  bool try_run(int count, const Task& task) {
    if (busy_.exchange(true)) {
      return false;
    }
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    if (sleepers_ > 0) {
      wake(work_arrived_);
    }
    work(0);
    await(work_finished_, [this] { return unfinished_ == 0; });
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_ = false;
    if (failure) {
      std::rethrow_exception(failure);
    }
    return true;
  }

 private:
  static constexpr std::chrono::microseconds polling_time{300};

  void serve(int worker) {
    while (!closing_) {
      await(work_arrived_, [this] { return unclaimed_ > 0 || closing_; });
      work(worker);
    }
  }

  /// A claim keeps its loop open, so the loop's task and count are safe to read after one.
  void work(int worker) {
    int left = unclaimed_;
    while (left > 0) {
      if (unclaimed_.compare_exchange_weak(left, left - 1)) {
        run(count_ - left, worker);
        left = unclaimed_;
      }
    }
  }

  void run(int index, int worker) {
    try {
      (*task_)(index, worker);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_ || index < failed_index_) {
        failure_ = std::current_exception();
        failed_index_ = index;
      }
    }
    if (--unfinished_ == 0 && sleepers_ > 0) {
      wake(work_finished_);
    }
  }

  void await(std::condition_variable& signal, const auto& ready) {
    const auto deadline = std::chrono::steady_clock::now() + polling_time;
    while (!ready()) {
      if (std::chrono::steady_clock::now() > deadline) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        signal.wait(lock, ready);
        --sleepers_;
        return;
      }
      std::this_thread::yield();
    }
  }

  void wake(std::condition_variable& signal) {
    const std::scoped_lock lock(mutex_);
    signal.notify_all();
  }

  void close() {
    closing_ = true;
    wake(work_arrived_);
    for (std::thread& helper : helpers_) {
      helper.join();
    }
  }

  const Task* task_ = nullptr;
  int count_ = 0;
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> closing_ = false;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable work_finished_;
  std::exception_ptr failure_;
  int failed_index_ = 0;
  std::vector<std::thread> helpers_;
};

}  // namespace hades::detail
