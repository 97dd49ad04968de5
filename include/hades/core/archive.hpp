// The visitor through which state is saved and loaded. One function per type serves both ways:
//
//   void visit_state(hades::Archive& archive) { archive(labels, score); }
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

class Archive;

namespace detail {

template <class T>
concept HasVisitState = requires(T& value, Archive& archive) { value.visit_state(archive); };

template <class T>
concept PlainBytes = std::is_trivially_copyable_v<T> && !HasVisitState<T> &&
                     !std::is_pointer_v<T> && !std::ranges::view<T> && !std::same_as<T, bool>;

template <class T>
concept EigenStorage = requires(T& value) {
  value.resize(value.rows(), value.cols());
  { value.data() } -> std::same_as<typename T::Scalar*>;
};

template <class T>
concept ResizableSequence = std::ranges::sized_range<T> && requires(T& value) {
  value.resize(0);
  { *value.begin() } -> std::same_as<typename T::value_type&>;
};

}  // namespace detail

/// Handles types with a `visit_state` member, trivially copyable types that hold no pointer, Eigen
/// matrices, and vectors, strings, arrays, pairs and tuples of those. Any other type throws, but
/// only in a run with a checkpoint, so a program that keeps none needs no visitors.
class Archive {
 public:
  /// Of the states that this release saves. It rises whenever a release visits other things, or its
  /// decoders break ties in another way. A model file's `format_version` is a separate matter.
  static constexpr int current_version = 2;

  /// An archive that saves, by handing its bytes to `write` piece by piece.
  explicit Archive(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  /// An archive that loads `size` bytes, by asking `read` to fill piece after piece.
  Archive(std::function<void(std::span<char>)> read, std::uint64_t size)
      : read_(std::move(read)), remaining_(size) {}

  /// Makes saving also throw what it would throw later, when sequences that are empty now have been
  /// filled. The bytes are then of no use.
  void rehearse() {
    constexpr int deepest_nesting = 3;  // A type may hold a sequence of its own kind.
    rehearsal_depth_ = deepest_nesting;
  }

  [[nodiscard]] bool loading() const { return static_cast<bool>(read_); }

  /// Of the state that is being loaded or saved.
  [[nodiscard]] int version() const { return version_; }
  void set_version(int version) { version_ = version; }

  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

  /// Visits the elements of a sequence whose length the loader knows already.
  template <std::ranges::sized_range Values>
  void elements(Values&& values) {
    using Element = std::ranges::range_value_t<Values>;
    if constexpr (std::ranges::contiguous_range<Values> && detail::PlainBytes<Element>) {
      transfer(std::ranges::data(values), std::ranges::size(values) * sizeof(Element));
    } else {
      for (auto& value : values) {
        visit(value);
      }
    }
  }

  /// Visits a count, which must not be negative and must have room to grow.
  template <std::signed_integral Count>
  void counter(Count& count) {
    visit(count);
    check(count >= 0 && count < Count{1} << (8 * sizeof count - 2), "a counter");
  }

  /// Visits a number of items that follow, each of at least `item_bytes`, and returns it.
  [[gnu::noinline]] std::size_t length(std::uint64_t count, std::size_t item_bytes = 1) {
    visit(count);
    check(count <= remaining_ / item_bytes, "a length");
    return count;
  }

  /// Passes over bytes that only the states of one earlier `version` have.
  [[gnu::noinline]] void skip_in_version(int version, std::size_t bytes) {
    for (char byte = 0; version == version_ && bytes > 0; --bytes) {
      visit(byte);
    }
  }

  /// Refuses loaded state that no run can have left. `what` names the part.
  [[gnu::noinline]] void check(bool is_valid, const char* what) const {
    require(is_valid || !loading(), "damaged: ", what, " is out of range");
  }

  /// Refuses a state with more bytes than were visited.
  void require_end() const { require(remaining_ == 0, "damaged: the state is too long"); }

 private:
  template <class T>
  void visit(T& value) {
    if constexpr (detail::HasVisitState<T>) {
      value.visit_state(*this);
    } else if constexpr (std::same_as<T, bool>) {
      std::uint8_t byte = value ? 1 : 0;
      visit(byte);
      value = byte != 0;
    } else if constexpr (detail::PlainBytes<T>) {
      transfer(&value, std::is_empty_v<T> ? 0 : sizeof value);
    } else if constexpr (detail::EigenStorage<T>) {
      visit_matrix(value);
    } else if constexpr (detail::ResizableSequence<T>) {
      value.resize(length(std::ranges::size(value)));
      elements(value);
      rehearse_element<typename T::value_type>(std::ranges::empty(value));
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply(*this, value);
    } else {
      fail<OptionError>(
          "a checkpoint cannot hold an Output, Memory or State of this type; give it a member "
          "visit_state(hades::Archive&)");
    }
  }

  template <class T>
  void visit(std::optional<T>& value) {
    bool present = value.has_value();
    T contents = value.value_or(T{});
    (*this)(present, contents);
    value = present ? std::optional(std::move(contents)) : std::nullopt;
  }

  void visit(std::vector<bool>& flags) {
    flags.resize(length(flags.size()));
    for (auto flag : flags) {
      bool value = flag;
      visit(value);
      flag = value;
    }
  }

  template <class Element>
  void rehearse_element(bool none_was_visited) {
    if constexpr (!detail::PlainBytes<Element>) {
      if (none_was_visited && rehearsal_depth_ > 0) {
        Element element{};
        --rehearsal_depth_;
        visit(element);
        ++rehearsal_depth_;
      }
    }
  }

  template <detail::EigenStorage Dense>
  void visit_matrix(Dense& matrix) {
    auto rows = static_cast<int>(matrix.rows());
    auto columns = static_cast<int>(matrix.cols());
    counter(rows);
    counter(columns);
    const bool fits = (Dense::RowsAtCompileTime < 0 || rows == Dense::RowsAtCompileTime) &&
                      (Dense::ColsAtCompileTime < 0 || columns == Dense::ColsAtCompileTime);
    check(fits && std::cmp_less_equal(std::int64_t{rows} * columns, remaining_), "a shape");
    matrix.resize(rows, columns);
    elements(std::span(matrix.data(), matrix.size()));
  }

  [[gnu::noinline]] void transfer(void* data, std::size_t size) {
    if (size > 0 && loading()) {
      require(size <= remaining_, "damaged: the state is cut short");
      remaining_ -= size;
      read_({static_cast<char*>(data), size});
    } else if (size > 0) {
      write_({static_cast<const char*>(data), size});
    }
  }

  std::function<void(std::string_view)> write_;
  std::function<void(std::span<char>)> read_;
  std::uint64_t remaining_ = 0;
  int version_ = current_version;
  int rehearsal_depth_ = 0;
};

using StateVisitor = std::function<void(Archive&)>;

}  // namespace hades
