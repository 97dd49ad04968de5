// Checks on what a learner is given, and loops over examples whose errors name the example.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/executor.hpp>
#include <hades/core/problem.hpp>
#include <hades/learn/detail/option_checks.hpp>

namespace hades::detail {

/// Runs `action`, and puts the example's index in front of any Error that it throws.
template <std::invocable Action>
decltype(auto) for_example(int index, Action&& action) {
  return blaming(action, "example ", index);
}

/// Calls task(example, worker) for each of `count` examples, in chunks that spare the executor.
/// An error counts the examples of all ranks.
template <Executor E>
void for_each_example(const E& executor, int count, std::invocable<int, int> auto&& task) {
  const int chunk_size = std::max(1, count / (64 * executor.workers()));
  const Share share = group_of(executor).share();
  executor.for_each((count + chunk_size - 1) / chunk_size, [&](int chunk, int worker) {
    const int end = std::min(count, (chunk + 1) * chunk_size);
    for (int index = chunk * chunk_size; index < end; ++index) {
      for_example(share.number(index), [&] { task(index, worker); });
    }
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

/// Throws unless there is something to learn from and every example suits the problem.
template <StructuredProblem P, Executor E>
void validate_examples(const P& problem, Examples<P> examples, const E& executor) {
  static_assert(hooks_are_callable<P>());
  constexpr int limit = std::numeric_limits<int>::max();
  static_cast<void>(count_examples(group_of(executor), examples.size()));
  require(std::cmp_greater_equal(problem.dimension(), 0) &&
              std::cmp_less_equal(problem.dimension(), limit),
          "the problem's dimension is ", problem.dimension(), ", expected 0 to ", limit);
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

/// The constraints that were asked for together with those that the problem needs; empty if none.
template <StructuredProblem P>
[[nodiscard]] std::vector<Sign> signs_for(const P& problem, std::vector<Sign> signs) {
  require<OptionError>(signs.empty() || std::cmp_equal(signs.size(), problem.dimension()),
                       "there are ", signs.size(), " sign constraints for ", problem.dimension(),
                       " weights");
  if constexpr (HasConstSigns<P>) {
    const std::vector<Sign> needed = problem.signs();
    require(needed.empty() || std::cmp_equal(needed.size(), problem.dimension()),
            "the problem gives ", needed.size(), " signs for ", problem.dimension(), " weights");
    signs.resize(std::max(signs.size(), needed.size()), Sign::any);
    for (std::size_t index = 0; index < needed.size(); ++index) {
      if (needed[index] != Sign::any) {
        require<OptionError>(signs[index] == Sign::any || signs[index] == needed[index],
                             "the problem needs the opposite sign on weight ", index);
        signs[index] = needed[index];
      }
    }
  }
  return signs;
}

}  // namespace hades::detail
