// Compares every built-in schedule on generated signals, with the default and the textbook solver.
// It writes traces and pages into build/release/bench/schedules, and prints the times to a target.
#include <iostream>

#include <hades/schedule/parse.hpp>
#include <hades/workflow/comparison_report.hpp>

#include "signal.hpp"
#include "support/figure.hpp"

namespace schedules_bench {

void compare_schedules() {
  const std::filesystem::path folder = HADES_BENCH_DIR "/schedules";
  const tutorial::SignalSegmentation problem;
  const auto signals = tutorial::make_signals(100, 2000, 1);
  const hades::BcfwOptions options{.lambda = 1e-3,
                                   .stop = {.gap = 0, .max_passes = 1e6, .time_limit = 0.5}};
  for (const bool textbook : {false, true}) {
    hades::ScheduleBenchmark benchmark(problem, signals, textbook ? options.textbook() : options);
    for (const char* name :
         {"flat", "bare", "eps=0.01", "fixs=1", "stubr", "rpl", "stubr+rpl", "adaptive"}) {
      benchmark.add(name, hades::parse_schedule(name));
    }
    const hades::Comparison comparison = benchmark.run(
        {.accuracy = [&](hades::Weights w) { return tutorial::accuracy(w, signals); }});
    hades::write_comparison(comparison, folder / (textbook ? "textbook" : "default"));
    std::cout << (textbook ? "textbook" : "default")
              << " solver, seconds to 1% above the best primal\n";
    for (const auto& entry : comparison.entries) {
      std::cout << "  " << entry.name << '\t'
                << hades::detail::spread_text(entry.seconds_to(1.01 * comparison.best_primal()))
                << '\n';
    }
  }
}

const bool registered = hades::bench::register_once("schedules", compare_schedules);

}  // namespace schedules_bench
