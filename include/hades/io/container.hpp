// The versioned, checksummed file that holds a model or a checkpoint.
//
// Layout: the 8 bytes "HADES\r\n\x1a", the format version and the CRC-32 of the rest as
// little-endian 32-bit numbers, then one CBOR map whose key "kind" says what it holds.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <future>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/io/detail/checksum.hpp>
#include <hades/io/file.hpp>
#include <hades/io/json.hpp>

namespace hades {

static_assert(std::endian::native == std::endian::little, "hades files are little-endian");

inline constexpr std::uint32_t format_version = 2;

namespace detail {

struct ContainerHeader {
  std::array<char, 8> magic{'H', 'A', 'D', 'E', 'S', '\r', '\n', '\x1a'};
  std::uint32_t version = format_version;
  std::uint32_t checksum = 0;
};

/// The CBOR that a checkpoint begins with: a map of two keys, whose "kind" is "checkpoint".
inline constexpr std::string_view checkpoint_kind =
    "\xa2\x64kind\x6a"
    "checkpoint";

[[nodiscard]] inline bool has_container_magic(std::string_view bytes) {
  const ContainerHeader header;
  return bytes.starts_with(std::string_view(header.magic.data(), header.magic.size()));
}

/// This and the next go by a file's first bytes alone, so it may be damaged.
[[nodiscard]] inline bool is_checkpoint_file(const std::filesystem::path& path) {
  const std::string opening = read_opening(path, sizeof(ContainerHeader) + checkpoint_kind.size());
  return has_container_magic(opening) && opening.ends_with(checkpoint_kind);
}

[[nodiscard]] inline bool is_model_file(const std::filesystem::path& path) {
  return has_container_magic(read_opening(path, sizeof(ContainerHeader))) &&
         !is_checkpoint_file(path);
}

/// Whether CBOR is flat enough for a parser that recurses: its lengths are stated, and its arrays
/// and maps nest no deeper than a hades file needs. Other faults are left to the parser.
[[nodiscard]] inline bool is_shallow(std::string_view cbor) {
  enum Major : std::uint8_t { bytes = 2, text = 3, array = 4, map = 5 };
  constexpr std::size_t max_depth = 64;
  constexpr unsigned first_long_form = 24;
  constexpr unsigned last_long_form = 27;
  std::vector<std::uint64_t> items_left{1};
  while (!items_left.empty() && !cbor.empty()) {
    const int major = static_cast<std::uint8_t>(cbor.front()) >> 5;
    const unsigned form = cbor.front() & 31;
    if (form > last_long_form || items_left.size() > max_depth) {
      return false;
    }
    const std::size_t width = form < first_long_form ? 0 : 1U << (form - first_long_form);
    std::uint64_t count = width == 0 ? form : 0;
    for (const std::uint8_t byte : cbor.substr(1, width)) {
      count = count << 8 | byte;
    }
    count = std::min<std::uint64_t>(count, cbor.size());
    cbor.remove_prefix(
        std::min(cbor.size(), 1 + width + (major == bytes || major == text ? count : 0)));
    --items_left.back();
    items_left.push_back(major == array ? count : major == map ? 2 * count : 0);
    while (!items_left.empty() && items_left.back() == 0) {
      items_left.pop_back();
    }
  }
  return true;
}

}  // namespace detail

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
  explicit Container(const std::filesystem::path& path)
      : Container(read_file(path), path.string()) {}

  /// `name` stands for the bytes in messages.
  Container(std::string_view bytes, std::string name) : name_(std::move(name)) {
    detail::ContainerHeader header;
    require(detail::has_container_magic(bytes), name_, ": not a hades model or checkpoint");
    require(bytes.size() > sizeof header, name_, ": damaged: the file is cut short");
    std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
    require(header.version >= 1 && header.version <= format_version, name_, ": format version ",
            header.version, " is unknown; this release reads up to ", format_version);
    const std::string_view payload = bytes.substr(sizeof header);
    // The checksum takes as long as the parsing, so a large file gets a thread for it.
    constexpr std::size_t large = 1 << 20;
    auto checksum = std::async(
        payload.size() > large ? std::launch::async | std::launch::deferred : std::launch::deferred,
        detail::crc32, payload);
    as_damage([&] {
      if (detail::is_shallow(payload)) {
        body_ = Json::from_cbor(payload, /*strict=*/true, /*allow_exceptions=*/false);
      }
      require(checksum.get() == header.checksum, "the checksum does not match");
      require(body_.is_object(), "its content is malformed");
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
