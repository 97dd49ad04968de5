// Chooses between an executor's threads and the calling thread, by measuring both.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/executor.hpp>
#include <hades/exec/serial.hpp>

namespace hades::detail {

/// For batches of a few microseconds, moving the weights between cores costs more than the second
/// core saves. This times whole batches both ways and mostly uses the faster. It only
/// places work, so results do not depend on what it measures.
class Placement {
 public:
  /// Calls prepare(slot, worker) for each of `count` slots, then finish(slot) for each in order.
  template <Executor E>
  void run_batch(const E& executor, int count, std::invocable<int, int> auto&& prepare,
                 std::invocable<int> auto&& finish) {
    const std::optional<Stopwatch> clock =
        executor.workers() > 1 ? std::optional(Stopwatch()) : std::nullopt;
    if (clock && spread_) {
      executor.for_each(count, prepare);
    } else {
      Serial{}.for_each(count, prepare);
    }
    for (int slot = 0; slot < count; ++slot) {
      finish(slot);
    }
    if (clock) {
      report(count, clock->seconds());
    }
  }

 private:
  void report(int count, double seconds) {
    window_seconds_ += seconds;
    window_tasks_ += count;
    if (++window_batches_ < batches_per_window) {
      return;
    }
    const bool batches_are_long = window_seconds_ > batches_per_window * long_batch_seconds;
    pace_[spread_ ? 1 : 0] = window_seconds_ / window_tasks_;
    // A trial alone starts with the data in other cores' caches, so it looks slower than it is.
    const bool spreading_is_faster = pace_[1] < 0.85 * pace_[0];
    const bool try_the_other = ++windows_ % windows_per_trial == 1;
    spread_ = batches_are_long || spreading_is_faster != try_the_other;
    window_seconds_ = 0;
    window_tasks_ = 0;
    window_batches_ = 0;
  }

  static constexpr int batches_per_window = 32;
  static constexpr int windows_per_trial = 32;
  static constexpr double long_batch_seconds = 300e-6;

  bool spread_ = true;
  std::array<double, 2> pace_{1, 0};  ///< Seconds per task: alone, and spread.
  double window_seconds_ = 0;
  int window_tasks_ = 0;
  int window_batches_ = 0;
  std::int64_t windows_ = 0;
};

}  // namespace hades::detail
