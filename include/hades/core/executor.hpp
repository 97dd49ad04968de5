// The concept of something that places independent tasks. It never changes what they compute.
#pragma once

#include <concepts>

namespace hades {

/// `for_each(count, task)` calls task(index, worker) once for each index in [0, count) and returns
/// when all are done. Calls with the same `worker`, in [0, workers()), never overlap. If tasks
/// throw, the exception of the lowest index reaches the caller.
template <class E>
concept Executor = requires(const E& executor, void (*task)(int, int)) {
  { executor.workers() } -> std::same_as<int>;
  executor.for_each(0, task);
};

}  // namespace hades
