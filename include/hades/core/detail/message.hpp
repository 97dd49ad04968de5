// Puts messages together in one function, so that the hundreds of checks compile to little.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

namespace hades::detail {

/// Anything that a stream prints. A number is held by value, so that a check in a loop does not
/// force it into memory. Any other value must outlive this.
class MessagePart {
 public:
  MessagePart(const char* text) { hold(text); }

  template <class Value>
    requires(!std::is_array_v<Value>)
  MessagePart(const Value& value) {
    if constexpr (std::is_function_v<Value>) {
      hold(&value);  // Such as std::hex.
    } else if constexpr (std::is_scalar_v<Value> && sizeof value <= sizeof(Bytes)) {
      hold(value);
    } else {
      hold(Reference<Value>{&value});
    }
  }

  void print(std::ostream& out) const { print_(out, bytes_); }

 private:
  using Bytes = std::array<char, 8>;

  template <class Value>
  struct Reference {
    const Value* value;

    friend std::ostream& operator<<(std::ostream& out, Reference held) {
      return out << *held.value;
    }
  };

  template <class Held>
  void hold(Held held) {
    std::memcpy(bytes_.data(), &held, sizeof held);
    print_ = [](std::ostream& out, Bytes bytes) {
      Held restored{};
      std::memcpy(&restored, bytes.data(), sizeof restored);
      out << restored;
    };
  }

  Bytes bytes_{};
  void (*print_)(std::ostream&, Bytes) = nullptr;
};

using Message = std::initializer_list<MessagePart>;

[[nodiscard, gnu::noinline]] inline std::string text_of(Message message) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const MessagePart& part : message) {
    part.print(text);
  }
  return text.str();
}

template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void throw_message(Message message) {
  throw Exception(text_of(message));
}

}  // namespace hades::detail
