// An estimate of the memory that a value of a user's type takes.
#pragma once

#include <cstddef>
#include <ranges>
#include <string_view>

#include <hades/core/archive.hpp>

namespace hades::detail {

/// It sees the elements of a range, and what a type's `visit_state` saves.
template <class Value>
[[nodiscard]] std::size_t bytes_held_by(const Value& value) {
  std::size_t bytes = sizeof value;
  if constexpr (HasVisitState<Value>) {
    Archive counter([&](std::string_view saved) { bytes += saved.size(); });
    counter(const_cast<Value&>(value));  // Saving changes nothing.
  } else if constexpr (std::ranges::sized_range<const Value>) {
    bytes += std::ranges::size(value) * sizeof(std::ranges::range_value_t<const Value>);
  }
  return bytes;
}

}  // namespace hades::detail
