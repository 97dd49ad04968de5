// A sum over all atoms that takes a fraction of a cycle for each. A coarse visit makes a few, which
// as plain loops would take longer than its decoding.
#pragma once

#include <array>
#include <concepts>
#include <numeric>

namespace hades::detail {

/// term(0) + ... + term(count - 1), in a fixed order that compilers can turn into vector code.
[[nodiscard]] auto sum_in_lanes(int count, std::invocable<int> auto&& term) {
  using Sum = decltype(term(0));
  constexpr int lanes = 16;
  std::array<Sum, lanes> sums{};
  int start = 0;
  for (; start + lanes <= count; start += lanes) {
    for (int lane = 0; lane < lanes; ++lane) {
      sums[lane] += term(start + lane);
    }
  }
  for (; start < count; ++start) {
    sums[0] += term(start);
  }
  return std::accumulate(sums.begin(), sums.end(), Sum{});
}

}  // namespace hades::detail
