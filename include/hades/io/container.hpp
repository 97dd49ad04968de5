// The versioned, checksummed file that holds a model or a checkpoint.
//
// Layout: the 8 bytes "HADES\r\n\x1a", the format version and the CRC-32 of the rest as
// little-endian 32-bit numbers, then one CBOR map whose key "kind" says what it holds.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include <hades/core/error.hpp>
#include <hades/io/file.hpp>

namespace hades {

static_assert(std::endian::native == std::endian::little, "hades files are little-endian");

using Json = nlohmann::json;

inline constexpr std::uint32_t format_version = 1;

namespace detail {

struct ContainerHeader {
  std::array<char, 8> magic{'H', 'A', 'D', 'E', 'S', '\r', '\n', '\x1a'};
  std::uint32_t version = format_version;
  std::uint32_t checksum = 0;
};

[[nodiscard]] inline std::uint32_t crc32(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace detail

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

/// Writes `body`, an object with a "kind", atomically.
inline void write_container(const std::filesystem::path& path, const Json& body) {
  detail::ContainerHeader header;
  std::string bytes(sizeof header, '\0');
  Json::to_cbor(body, bytes);
  header.checksum = detail::crc32(std::string_view(bytes).substr(sizeof header));
  std::memcpy(bytes.data(), &header, sizeof header);
  write_file(path, bytes);
}

/// A container that has been read and has passed its checksum.
class Container {
 public:
  explicit Container(const std::filesystem::path& path) : name_(path.string()) {
    const std::string bytes = read_file(path);
    detail::ContainerHeader header;
    require(bytes.starts_with(std::string_view(header.magic.data(), header.magic.size())), name_,
            ": not a hades model or checkpoint");
    require(bytes.size() > sizeof header, name_, ": damaged: the file is cut short");
    std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
    require(header.version >= 1 && header.version <= format_version, name_, ": format version ",
            header.version, " is unknown; this release reads up to ", format_version);
    const std::string_view payload = std::string_view(bytes).substr(sizeof header);
    require(detail::crc32(payload) == header.checksum, name_,
            ": damaged: the checksum does not match");
    as_damage([&] {
      body_ = Json::from_cbor(payload);
      kind_ = body_.at("kind").get<std::string>();
    });
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& kind() const { return kind_; }

  /// Returns parse(body). Whatever `parse` objects to is reported as damage to this file.
  auto read(std::string_view expected_kind, std::invocable<const Json&> auto&& parse) const {
    require(kind_ == expected_kind, name_, ": its kind is '", kind_, "', expected '", expected_kind,
            "'");
    return as_damage([&] { return parse(body_); });
  }

 private:
  template <std::invocable Action>
  std::invoke_result_t<Action> as_damage(Action&& action) const {
    try {
      return action();
    } catch (const Json::exception& error) {
      fail(name_, ": damaged: ", error.what());
    } catch (const Error& error) {
      fail(name_, ": damaged: ", error.what());
    }
  }

  std::string name_;
  std::string kind_;
  Json body_;
};

}  // namespace hades
