// How a benchmark hands a row to the table in docs/benchmarks.md.
#pragma once

#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>

#include <benchmark/benchmark.h>

namespace hades::bench {

/// Prints the line that figures.py reads. The job and the peer name the row, and the last line for
/// a row counts. A job without a peer has `own` alone.
inline void print_figure(std::string_view job, double own_seconds, std::string_view peer = {},
                         double peer_seconds = 0, std::string_view unit = "s") {
  std::cout << "figure\t" << job << '\t' << own_seconds << '\t' << peer << '\t' << peer_seconds
            << '\t' << unit << '\n'
            << std::flush;
}

/// Registers a benchmark that runs once and does its own timing. An exception skips it.
inline bool register_once(const std::string& name, std::function<void()> measure) {
  const auto body = [measure = std::move(measure)](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      try {
        measure();
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->Unit(benchmark::kSecond);
  return true;
}

}  // namespace hades::bench
