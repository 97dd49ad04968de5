#include <atomic>
#include <vector>

#include <doctest/doctest.h>

#include <hades/core/executor.hpp>
#include <hades/exec/threads.hpp>

static_assert(hades::Executor<hades::Serial> && hades::Executor<hades::Threads>);

TEST_CASE("Threads runs each task once, and never two on one worker") {
  const hades::Threads threads(4);
  for (int count = 0; count < 200; ++count) {
    std::vector<int> runs(count);
    std::vector<std::atomic<int>> inside(threads.workers());
    std::atomic<int> overlaps = 0;
    threads.for_each(count, [&](int index, int worker) {
      overlaps += inside[worker]++;
      ++runs[index];
      --inside[worker];
    });
    CHECK(runs == std::vector<int>(count, 1));
    CHECK(overlaps == 0);
  }
}

TEST_CASE("the first failing task's exception reaches the caller, and the pool lives on") {
  const hades::Threads threads(3);
  const auto failing = [](int index, int) { hades::require(index < 7, "task ", index); };
  for (int round = 0; round < 20; ++round) {
    CHECK_THROWS_WITH_AS(threads.for_each(50, failing), "task 7", hades::Error);
  }
}

TEST_CASE("a loop inside a task runs serially") {
  const hades::Threads threads(2);
  std::atomic<int> total = 0;
  threads.for_each(5, [&](int, int) { threads.for_each(7, [&](int, int) { ++total; }); });
  CHECK(total == 35);
}

TEST_CASE("a negative thread count is refused") {
  CHECK_THROWS_AS(hades::Threads(-1), hades::OptionError);
}
