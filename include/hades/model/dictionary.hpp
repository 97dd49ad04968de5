// Names numbered 0, 1, 2, ...: the labels of a model, or its attributes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/core/error.hpp>
#include <hades/core/random.hpp>

namespace hades {

/// The names lie end to end in one string, under an open-addressing table, so millions of them
/// take about 30 bytes each beyond their text. Any number of threads may read at once.
class Dictionary {
 public:
  static constexpr int absent = -1;

  Dictionary() = default;
  Dictionary(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      add(name);
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }

  /// Valid until the next `add`.
  [[nodiscard]] std::string_view name(int number) const {
    return {text_.data() + starts_[number], text_.data() + starts_[number + 1]};
  }

  /// The name's number, or `absent`.
  [[nodiscard]] int find(std::string_view name) const {
    return slots_[slot_of(name, hash_of(name))].number;
  }

  /// find(name_at(index)) for each index below `count`. A search reads three places that are far
  /// apart in memory; taking all names through one stage at a time lets those reads overlap.
  [[nodiscard]] std::vector<int> find_all(std::size_t count, auto&& name_at) const {
    const std::size_t mask = slots_.size() - 1;
    std::vector<std::uint32_t> hashes(count);
    std::vector<int> numbers(count);
    for (std::size_t index = 0; index < count; ++index) {
      hashes[index] = hash_of(name_at(index));
      detail::prefetch_line(&slots_[hashes[index] & mask]);
    }
    for (std::size_t index = 0; index < count; ++index) {
      std::size_t place = hashes[index] & mask;
      while (slots_[place].hash != hashes[index] && slots_[place].number != absent) {
        place = (place + 1) & mask;
      }
      numbers[index] = slots_[place].number;
      detail::prefetch_line(starts_.data() + std::max(0, numbers[index]));
    }
    for (const int number : numbers) {
      detail::prefetch_line(text_.data() + starts_[std::max(0, number)]);
    }
    for (std::size_t index = 0; index < count; ++index) {
      if (numbers[index] != absent && name(numbers[index]) != name_at(index)) {
        numbers[index] = find(name_at(index));
      }
    }
    return numbers;
  }

  /// The name's number. A new name gets the next one.
  int add(std::string_view name) {
    const std::uint32_t hash = hash_of(name);
    Slot& slot = slots_[slot_of(name, hash)];
    if (slot.number != absent) {
      return slot.number;
    }
    require(text_.size() + name.size() <= std::numeric_limits<std::uint32_t>::max(),
            "the names of the labels or attributes take more than 4 GB");
    slot = {hash, size()};
    text_ += name;
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    if (2 * starts_.size() > slots_.size()) {
      grow();
    }
    return size() - 1;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    int number = absent;
  };

  /// Names are short, so it reads whole words, the last of which may overlap the one before.
  [[nodiscard, gnu::always_inline]] static std::uint32_t hash_of(std::string_view name) {
    constexpr std::size_t word_size = sizeof(std::uint64_t);
    const auto word_at = [&](std::size_t start) {
      std::uint64_t word = 0;
      std::memcpy(&word, name.data() + start, word_size);
      return word;
    };
    std::uint64_t hash = name.size();
    if (name.size() < word_size) {
      for (const unsigned char byte : name) {
        hash = hash << 8 | byte;
      }
    } else {
      const std::size_t last = name.size() - word_size;
      hash = detail::mix_bits(detail::mix_bits(hash) ^ word_at(0));
      for (std::size_t start = word_size; start < last; start += word_size) {
        hash = detail::mix_bits(hash ^ word_at(start));
      }
      hash ^= word_at(last);
    }
    return static_cast<std::uint32_t>(detail::mix_bits(hash));
  }

  /// The slot that holds `wanted`, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::string_view wanted, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = hash & mask;
    while (slots_[place].number != absent &&
           (slots_[place].hash != hash || name(slots_[place].number) != wanted)) {
      place = (place + 1) & mask;
    }
    return place;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    const std::size_t mask = slots_.size() - 1;
    for (const Slot slot : old) {
      if (slot.number != absent) {
        std::size_t place = slot.hash & mask;
        while (slots_[place].number != absent) {
          place = (place + 1) & mask;
        }
        slots_[place] = slot;
      }
    }
  }

  std::string text_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace hades
