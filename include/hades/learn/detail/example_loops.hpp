// Loops over examples whose errors name the example, and the checks that every example gets.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

#include <hades/core/detail/function_ref.hpp>
#include <hades/core/error.hpp>
#include <hades/core/executor.hpp>
#include <hades/core/problem.hpp>

namespace hades::detail {

/// Runs `action`, and puts the example's index in front of any Error that it throws.
template <std::invocable Action>
decltype(auto) for_example(int index, Action&& action) {
  return blaming(action, "example ", index);
}

/// Calls task(index, worker) for each index below `count`, in chunks that spare the executor.
template <Executor E>
void for_each_in_chunks(const E& executor, int count, FunctionRef<void(int, int)> task) {
  constexpr int chunks_per_worker = 64;
  const int chunk_size = std::max(1, count / (chunks_per_worker * executor.workers()));
  executor.for_each((count + chunk_size - 1) / chunk_size, [&](int chunk, int worker) {
    const int end = std::min(count, (chunk + 1) * chunk_size);
    for (int index = chunk * chunk_size; index < end; ++index) {
      task(index, worker);
    }
  });
}

/// The same for `count` examples. An error counts the examples of all ranks.
template <Executor E>
void for_each_example(const E& executor, int count, FunctionRef<void(int, int)> task) {
  const Share share = group_of(executor).share();
  for_each_in_chunks(executor, count, [&](int index, int worker) {
    for_example(share.number(index), [&] { task(index, worker); });
  });
}

/// The number of examples of all ranks, of which this one holds `own`.
[[nodiscard]] inline int count_examples(const Group& group, std::size_t own) {
  constexpr int limit = std::numeric_limits<int>::max();
  const double total = group.total(static_cast<double>(own));
  require(total > 0, "there are no training examples");
  require(total <= limit, "there are more than ", limit, " training examples");
  return static_cast<int>(total);
}

template <StructuredProblem P>
[[nodiscard]] int dimension_of(const P& problem) {
  constexpr int limit = std::numeric_limits<int>::max();
  const auto dimension = problem.dimension();
  require(std::cmp_greater_equal(dimension, 0) && std::cmp_less_equal(dimension, limit),
          "the problem's dimension is ", dimension, ", expected 0 to ", limit);
  return static_cast<int>(dimension);
}

/// Throws unless every example suits the problem.
template <StructuredProblem P, Executor E>
void validate_examples(const P& problem, Examples<P> examples, const E& executor) {
  static_assert(hooks_are_callable<P>());
  for_each_example(executor, static_cast<int>(examples.size()), [&](int index, int /*worker*/) {
    const auto& [input, truth, weight] = examples[index];
    require(weight >= 0 && std::isfinite(weight), "its weight is ", weight,
            ", expected a finite number of at least 0");
    if constexpr (HasConstValidate<P>) {
      problem.validate(input, truth);
    }
    const double loss = problem.loss(truth, truth);
    require(loss == 0, "the loss of the truth is ", loss, ", expected 0");
  });
}

}  // namespace hades::detail
