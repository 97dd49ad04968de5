// Lets changes to a hades file get past its checksum.
#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include <hades/io/container.hpp>

namespace hades::fuzz {

inline constexpr std::size_t header_size = sizeof(detail::ContainerHeader);

inline std::string with_checksum(std::string file) {
  if (file.size() > header_size) {
    const std::uint32_t checksum = detail::crc32(std::string_view(file).substr(header_size));
    std::memcpy(&file[offsetof(detail::ContainerHeader, checksum)], &checksum, sizeof checksum);
  }
  return file;
}

}  // namespace hades::fuzz
