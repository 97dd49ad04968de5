// The concept of something that places independent tasks. It never changes what they compute.
#pragma once

#include <concepts>

#include <hades/core/group.hpp>

namespace hades {

/// `for_each(count, task)` calls task(index, worker) once for each index in [0, count) and returns
/// when all are done. Calls with the same `worker`, in [0, workers()), never overlap. If tasks
/// throw, the exception of the lowest index reaches the caller.
template <class E>
concept Executor = requires(const E& executor, void (*task)(int, int)) {
  { executor.workers() } -> std::same_as<int>;
  executor.for_each(0, task);
};

namespace detail {

template <class E>
concept HasGroup = requires(const E& executor) { executor.group(); };

/// The ranks that an executor belongs to, if it has a `group()`, or else this process alone.
template <Executor E>
[[nodiscard]] Group group_of(const E& executor) {
  if constexpr (HasGroup<E>) {
    return executor.group();
  } else {
    return {};
  }
}

}  // namespace detail

}  // namespace hades
