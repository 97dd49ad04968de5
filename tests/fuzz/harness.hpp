// What the libFuzzer programs share: the choice of a target, and an end after so much CPU time.
#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include <hades/core/error.hpp>

namespace hades::fuzz {

using Target = void (*)(std::string_view bytes);

/// Each program defines its own.
std::map<std::string, Target> targets();

/// An `Error` is the right answer to bad input. Any other exception is a fault.
void attempt(auto&& action) {
  try {
    action();
  } catch (const Error&) {
  }
}

inline void expect(bool promise) {
  if (!promise) {
    std::abort();
  }
}

}  // namespace hades::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hades::fuzz::Target target = [] {
    // libFuzzer's own limit counts wall time. It ends in good order on SIGUSR1.
    std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
    const char* name = std::getenv("HADES_FUZZ_TARGET");
    return hades::fuzz::targets().at(name ? name : "");
  }();
  hades::fuzz::attempt([&] { target({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
