// A 64-bit summary of data, by which checkpoints and ranks tell one content from another. It is no
// defence against forgery. Checkpoints hold it, so its values must never change.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <hades/core/random.hpp>
#include <hades/core/settings.hpp>

namespace hades::detail {

class Digest {
 public:
  void add(std::uint64_t word) { value_ = mix_bits(value_ + 1 + word); }

  /// With its length, so that no two lists of texts run together.
  void add(std::string_view text) {
    add(text.size());
    for (std::size_t start = 0; start < text.size(); start += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data() + start, std::min(sizeof word, text.size() - start));
      add(word);
    }
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

/// A setting that stands for a long list of values.
template <std::ranges::contiguous_range Values>
[[nodiscard]] Setting digest_setting(std::string name, const Values& values) {
  Digest digest;
  for (const std::byte byte : std::as_bytes(std::span(values))) {
    digest.add(std::to_integer<std::uint64_t>(byte));
  }
  return {std::move(name),
          values.empty() ? "none" : concatenate("hash ", std::hex, digest.value())};
}

}  // namespace hades::detail
