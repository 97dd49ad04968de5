// Arrays and matrices passed between the ranks of a `Group`. Every call is collective.
#pragma once

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <hades/core/group.hpp>
#include <hades/core/matrix.hpp>

namespace hades::detail {

/// Every rank's array, in the order of the ranks.
template <std::ranges::contiguous_range Values, class Value = std::ranges::range_value_t<Values>>
  requires std::is_trivially_copyable_v<Value>
[[nodiscard]] std::vector<std::vector<Value>> gather_arrays(const Group& group, const Values& own) {
  const std::span<const Value> values(own);
  const auto* first = reinterpret_cast<const char*>(values.data());
  std::vector<std::vector<Value>> arrays;
  for (const std::string& bytes : group.gather({first, first + values.size_bytes()})) {
    std::vector<Value>& array = arrays.emplace_back(bytes.size() / sizeof(Value));
    std::ranges::copy(bytes, reinterpret_cast<char*>(array.data()));
  }
  return arrays;
}

/// From a row per example of this rank's share, a row per example of the whole set, in its order.
template <class Scalar>
[[nodiscard]] Matrix<Scalar> gather_rows(const Group& group, const Matrix<Scalar>& own) {
  const int columns = group.gather_values(own.columns()).front();  // The first share is not empty.
  const auto shares = gather_arrays(group, own.values());
  Matrix<Scalar> all(static_cast<int>(group.total(own.rows())), columns);
  for (int row = 0; row < all.rows(); ++row) {
    const std::size_t position = row / group.size();
    std::copy_n(shares[row % group.size()].begin() + position * columns, columns,
                all.row(row).data());
  }
  return all;
}

/// Gives every rank the value that rank `owner` has.
template <class Value>
  requires std::is_trivially_copyable_v<Value>
void broadcast(const Group& group, int owner, Value& value) {
  value = group.gather_values(value)[owner];
}

template <class Value>
void broadcast(const Group& group, int owner, std::vector<Value>& values) {
  const std::size_t sent = group.share().index == owner ? values.size() : 0;
  values = std::move(gather_arrays(group, std::span(values).first(sent))[owner]);
}

template <class Scalar>
void broadcast(const Group& group, int owner, Matrix<Scalar>& matrix) {
  if (group.size() > 1) {
    std::vector<Scalar> values(matrix.values().begin(), matrix.values().end());
    broadcast(group, owner, values);
    const auto [rows, columns] =
        group.gather_values(std::array{matrix.rows(), matrix.columns()})[owner];
    matrix.resize(rows, columns);
    std::ranges::copy(values, matrix.values().begin());
  }
}

}  // namespace hades::detail
