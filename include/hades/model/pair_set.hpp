// The cells of a weight table that have a weight.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

/// A set of (row, label) cells. Row r holds labels[starts[r]], ..., labels[starts[r + 1] - 1], in
/// increasing order.
struct PairSet {
  std::vector<int> starts{0};
  std::vector<int> labels;

  /// The cells that `for_each_pair(add)` names by calling add(row, label), repeats allowed. It is
  /// called twice.
  static PairSet collect(int rows, auto&& for_each_pair) {
    std::vector<std::size_t> ends(rows + 1);
    for_each_pair([&](int row, int /*label*/) { ++ends[row + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<int> by_row(ends.back());
    for_each_pair([&](int row, int label) { by_row[ends[row]++] = label; });

    PairSet pairs;
    std::vector<int> last_row_of(by_row.empty() ? 0 : std::ranges::max(by_row) + 1, -1);
    std::size_t next = 0;
    for (int row = 0; row < rows; ++row) {
      for (; next < ends[row]; ++next) {
        if (std::exchange(last_row_of[by_row[next]], row) != row) {
          pairs.labels.push_back(by_row[next]);
        }
      }
      std::sort(pairs.labels.begin() + pairs.starts.back(), pairs.labels.end());
      pairs.starts.push_back(static_cast<int>(pairs.labels.size()));
    }
    return pairs;
  }

  void validate(int rows, int label_count) const {
    require(std::ssize(starts) - 1 == rows && starts.front() == 0 &&
                starts.back() == std::ssize(labels) && std::ranges::is_sorted(starts),
            "a set of pairs does not describe ", rows, " rows");
    for (int row = 0; row < rows; ++row) {
      int previous = -1;
      for (int cell = starts[row]; cell < starts[row + 1]; ++cell) {
        require(labels[cell] > previous && labels[cell] < label_count, "row ", row,
                " of a set of pairs has label ", labels[cell],
                ", expected increasing labels below ", label_count);
        previous = labels[cell];
      }
    }
  }
};

}  // namespace hades
