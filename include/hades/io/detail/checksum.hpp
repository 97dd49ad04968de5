// The CRC-32 that guards hades files and the chunks of a PNG.
#pragma once

#include <cstdint>
#include <string_view>

#include <boost/crc.hpp>

namespace hades::detail {

[[nodiscard]] inline std::uint32_t crc32(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace hades::detail
