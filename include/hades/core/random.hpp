// Seeded random numbers that do not depend on the standard library's distributions.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>
#include <utility>

namespace hades {

namespace detail {

/// Scrambles 64 bits, one to one (the SplitMix64 finaliser).
[[nodiscard]] constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace detail

/// The SplitMix64 generator.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(detail::mix_bits(seed)) {}

  std::uint64_t bits() { return detail::mix_bits(state_ += 0x9e3779b97f4a7c15); }

  /// An integer in [0, count).
  int below(int count) { return static_cast<int>(uniform() * count); }

  /// A number in [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// A standard normal number, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::ranges::random_access_range auto&& items) {
    for (int count = static_cast<int>(std::ranges::size(items)); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

  void visit_state(auto& archive) { archive(state_); }

 private:
  std::uint64_t state_;
};

}  // namespace hades
