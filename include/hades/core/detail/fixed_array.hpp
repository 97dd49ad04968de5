// An array whose size is chosen once. Each kind of std::vector adds some forty functions to every
// program that trains, and this adds four.
#pragma once

#include <concepts>
#include <cstddef>
#include <new>
#include <utility>

namespace hades::detail {

/// The elements never move, so they need be neither copyable nor movable.
template <class Element>
class FixedArray {
 public:
  /// Element i is make(i).
  FixedArray(std::size_t size, const std::invocable<int> auto& make) : FixedArray() {
    elements_ = static_cast<Element*>(::operator new(size * sizeof(Element), alignment));
    for (; size_ < size; ++size_) {
      new (elements_ + size_) Element(make(static_cast<int>(size_)));
    }
  }

  explicit FixedArray(std::size_t size)
      : FixedArray(size, [](int /*index*/) { return Element{}; }) {}

  FixedArray(FixedArray&& other) noexcept { *this = std::move(other); }
  FixedArray& operator=(FixedArray&& other) noexcept {
    std::swap(elements_, other.elements_);
    std::swap(size_, other.size_);
    return *this;
  }

  ~FixedArray() {
    for (Element& element : *this) {
      element.~Element();
    }
    ::operator delete(elements_, alignment);
  }

  [[nodiscard]] int size() const { return static_cast<int>(size_); }
  [[nodiscard]] Element* begin() const { return elements_; }
  [[nodiscard]] Element* end() const { return elements_ + size_; }
  Element& operator[](int index) const { return elements_[index]; }

 private:
  static constexpr std::align_val_t alignment{alignof(Element)};

  /// A constructor that delegates to this one has the destructor run if it throws.
  FixedArray() = default;

  Element* elements_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace hades::detail
