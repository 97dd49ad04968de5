// The threaded sum of the likelihood's data term and its derivative.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <hades/core/probabilistic.hpp>
#include <hades/learn/detail/example_loops.hpp>
#include <hades/learn/detail/lbfgs/chunked_loops.hpp>

namespace hades::detail {

/// The examples are cut into fixed chunks. Each is summed from zero in a buffer, and the buffers
/// are added in order, so the bits do not depend on the executor. There is a buffer per worker.
/// The sums of a group's ranks are then added in one reduction.
template <Probabilistic P, Executor E>
class LikelihoodSum {
 public:
  LikelihoodSum(const P& problem, Examples<P> examples, int chunks, const E& executor)
      : examples_(examples),
        executor_(executor),
        group_(group_of(executor)),
        total_(count_examples(group_, examples.size())),
        ranges_(static_cast<int>(problem.dimension()), executor),
        chunks_(std::clamp(static_cast<int>(examples.size()), 1, chunks)) {
    for (int slot = 0; slot < std::min(chunks_, executor.workers()); ++slot) {
      slots_.push_back({make_likelihood(problem), AlignedVector<double>(ranges_.size())});
    }
  }

  /// Returns the data term, and sets `sum` to its derivative.
  LikelihoodTerm operator()(Weights w, Derivative derivative, AlignedVector<double>& sum) {
    LikelihoodTerm total;
    sum.resize(ranges_.size());
    for (int first = 0; first < chunks_; first += static_cast<int>(slots_.size())) {
      const int count = std::min(static_cast<int>(slots_.size()), chunks_ - first);
      executor_.for_each(count, [&](int slot, int /*worker*/) {
        sum_chunk(first + slot, w, derivative, slots_[slot]);
      });
      ranges_.for_each([&](IndexRange part) {
        if (first == 0) {
          part(sum).setZero();
        }
        for (int slot = 0; slot < count; ++slot) {
          part(sum) += part(slots_[slot].sum);
          part(slots_[slot].sum).setZero();
        }
      });
      for (int slot = 0; slot < count; ++slot) {
        total += slots_[slot].term;
      }
    }
    return group_.size() > 1 ? add_ranks(total, sum) : total;
  }

 private:
  struct alignas(64) Slot {
    decltype(make_likelihood(std::declval<const P&>())) likelihood;
    AlignedVector<double> sum;
    LikelihoodTerm term{};
  };

  LikelihoodTerm add_ranks(LikelihoodTerm own, AlignedVector<double>& sum) const {
    group_.sum(sum);
    LikelihoodTerm total;
    for (const LikelihoodTerm term : group_.gather_values(own)) {
      total += term;
    }
    return total;
  }

  void sum_chunk(int chunk, Weights w, Derivative derivative, Slot& slot) const {
    const std::int64_t size = std::ssize(examples_);
    const auto end = static_cast<int>(size * (chunk + 1) / chunks_);
    slot.term = {};
    slot.likelihood.start(w, slot.sum, derivative);
    for (auto index = static_cast<int>(size * chunk / chunks_); index < end; ++index) {
      const ExampleOf<P>& example = examples_[index];
      if (const double weight = example.weight / total_; weight > 0) {
        const LikelihoodTerm term = for_example(group_.share().number(index), [&] {
          return slot.likelihood.add(example.input, example.truth, weight);
        });
        slot.term += {weight * term.loss, term.exact};
      }
    }
    slot.likelihood.finish();
  }

  Examples<P> examples_;
  const E& executor_;
  Group group_;
  int total_;
  IndexRanges ranges_;
  int chunks_;
  std::vector<Slot> slots_;
};

}  // namespace hades::detail
