// The executor that runs every task on the calling thread.
#pragma once

#include <concepts>

namespace hades {

struct Serial {
  [[nodiscard]] int workers() const { return 1; }

  void for_each(int count, std::invocable<int, int> auto&& task) const {
    for (int index = 0; index < count; ++index) {
      task(index, 0);
    }
  }
};

}  // namespace hades
