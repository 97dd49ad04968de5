// A hint that memory will soon be read. Training jumps between examples, which the processor's own
// prefetcher cannot foresee.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>

#include <hades/core/detail/windows_macros.hpp>

namespace hades::detail {

/// Asks for the cache line at `address`. With a compiler that has no such hint it does nothing.
[[gnu::always_inline]] inline void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// Asks for the first few kilobytes of a contiguous range, or calls the value's own `prefetch()`.
/// It does nothing for any other value.
template <class Value>
[[gnu::always_inline]] inline void prefetch(const Value& value) {
  if constexpr (std::ranges::contiguous_range<const Value>) {
    constexpr std::size_t line = 64;
    const auto* bytes = reinterpret_cast<const char*>(std::ranges::data(value));
    const std::size_t size = std::ranges::size(value) * sizeof(std::ranges::range_value_t<Value>);
    for (std::size_t offset = 0; offset < std::min(size, 64 * line); offset += line) {
      prefetch_line(bytes + offset);
    }
  } else if constexpr (requires { value.prefetch(); }) {
    value.prefetch();
  }
}

}  // namespace hades::detail
