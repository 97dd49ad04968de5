#include <cmath>
#include <string>

#include <doctest/doctest.h>

#include <hades/schedule/thesis.hpp>
#include <hades/workflow/comparison_report.hpp>

#include "learn/toy_problems.hpp"
#include "support/scratch_folder.hpp"

namespace compare_schedules_test {

using namespace hades;

TEST_CASE("the time to a target is interpolated, and infinite if it is never met") {
  const Trace trace{{.seconds = 1, .primal = 9}, {.seconds = 3, .primal = 5}};
  CHECK(seconds_to(trace, 10) == 1);
  CHECK(seconds_to(trace, 6) == 2.5);
  CHECK(std::isinf(seconds_to(trace, 4)));
  CHECK(detail::spread_text(Spread::of({2, INFINITY, 1})) == "2 (1–never)");
}

TEST_CASE("a comparison traces each schedule and seed, and its names stay text") {
  const test::PathData data;
  const BcfwOptions options{.stop = {.gap = 0, .max_passes = 5}};
  const Comparison comparison = ScheduleBenchmark(data.crf, data.examples, options)
                                    .add("flat", Flat{})
                                    .add("../<script>", Fixs(2))
                                    .run({.seeds = 2});
  const TraceRow& last = comparison.entries[0].traces[0].back();
  CHECK(last.passes == 5);
  CHECK(last.primal ==
        doctest::Approx(Bcfw(options, Flat{}).train(data.crf, data.examples).primal));
  CHECK(last.primal != comparison.entries[0].traces[1].back().primal);
  CHECK(last.levels[0].calls > 0);
  CHECK(last.levels[2].calls == 0);
  CHECK(comparison.entries[1].traces[0].back().levels[2].calls > 0);

  const test::ScratchFolder folder;
  write_comparison(comparison, folder / "out");
  CHECK(folder.read("out/flat-seed1.csv").starts_with("seconds,passes,primal,dual,"));
  CHECK(std::filesystem::exists(folder / "out/..__script_-seed0.csv"));
  CHECK(folder.read("out/index.html").find("<script") == std::string::npos);
  CHECK(folder.read("out/index.html").find("<polyline") != std::string::npos);
}

}  // namespace compare_schedules_test
