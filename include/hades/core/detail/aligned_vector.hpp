// A std::vector that starts on a cache line, so that no load of a padded row straddles two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace hades::detail {

/// Unlike Eigen's allocator, it does not depend on the vector instructions of the compiled file.
template <class Value>
struct CacheLineAllocator {
  using value_type = Value;
  static constexpr std::align_val_t cache_line{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(::operator new(count * sizeof(Value), cache_line));
  }
  void deallocate(Value* values, std::size_t /*count*/) { ::operator delete(values, cache_line); }

  bool operator==(const CacheLineAllocator&) const = default;
};

template <class Value>
using AlignedVector = std::vector<Value, CacheLineAllocator<Value>>;

}  // namespace hades::detail
