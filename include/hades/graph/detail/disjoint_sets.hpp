// Sets of the numbers 0, 1, ... that can be joined.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include <hades/core/detail/windows_macros.hpp>

namespace hades::detail {

/// Each set is named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int find(int member) {
    while (parents_[member] != member) {
      member = parents_[member] = parents_[parents_[member]];
    }
    return member;
  }

  void join(int first, int second) {
    const int one = find(first);
    const int other = find(second);
    parents_[std::max(one, other)] = std::min(one, other);
  }

  /// Each member's set, numbered from 0 in the order of the lowest members.
  [[nodiscard]] std::vector<int> numbers() const {
    std::vector<int> numbers(parents_.size());
    int count = 0;
    for (int member = 0; member < std::ssize(parents_); ++member) {
      numbers[member] = parents_[member] == member ? count++ : numbers[parents_[member]];
    }
    return numbers;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace hades::detail
