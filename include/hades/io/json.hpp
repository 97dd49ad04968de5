// Values in JSON documents: packed arrays for files, and single lines for users.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include <hades/core/error.hpp>

namespace hades {

using Json = nlohmann::json;

/// An array of plain values as one CBOR byte string.
template <std::ranges::contiguous_range Values>
  requires std::is_trivially_copyable_v<std::ranges::range_value_t<Values>>
[[nodiscard]] Json pack(const Values& values) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(std::ranges::data(values));
  const std::size_t size = std::ranges::size(values) * sizeof(*std::ranges::data(values));
  return Json::binary(std::vector<std::uint8_t>(bytes, bytes + size));
}

template <class Value>
  requires std::is_trivially_copyable_v<Value>
[[nodiscard]] std::vector<Value> unpack(const Json& packed) {
  const auto& bytes = packed.get_binary();
  require(bytes.size() % sizeof(Value) == 0, "an array of ", bytes.size(),
          " bytes does not hold whole values");
  std::vector<Value> values(bytes.size() / sizeof(Value));
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(values.data()));
  return values;
}

namespace detail {

/// Packed text, which may be in any encoding.
[[nodiscard]] inline std::string unpack_text(const Json& packed) {
  return {packed.get_binary().begin(), packed.get_binary().end()};
}

/// Unlike get<int>(), it throws on a fraction and on a number that does not fit.
[[nodiscard]] inline int unpack_int(const Json& number) {
  require(number.is_number_integer() &&
              std::abs(number.get<double>()) <= std::numeric_limits<int>::max(),
          "a value is no integer within range");
  return number.get<int>();
}

/// Bytes of a name that are not UTF-8 become U+FFFD.
[[nodiscard]] inline std::string json_line(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace detail

}  // namespace hades
