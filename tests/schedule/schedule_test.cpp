#include <vector>

#include <doctest/doctest.h>

#include <hades/schedule/parse.hpp>

namespace schedule_test {

using namespace hades;

/// One example with five levels, whose decodings a test dictates.
template <Schedule S>
struct Driver {
  detail::SharingForm<S> schedule;
  typename detail::SharingForm<S>::Shared shared{};
  typename S::State state{};
  int visits = 0;

  explicit Driver(S given) : schedule{given} {}

  /// Returns the levels that one visit decodes.
  std::vector<int> visit(const std::vector<Attempt>& by_level, double draw = 0.99) {
    const Visit visit{.number = visits++, .finest = 4, .draw = draw};
    std::vector<int> levels;
    std::vector<Attempt> attempts;
    for (int level = schedule.first_level(shared, state, visit); level <= visit.finest; ++level) {
      levels.push_back(level);
      attempts.emplace_back(by_level[level]).level = level;
      if (schedule.accepts(shared, state, visit, attempts.back())) {
        break;
      }
    }
    schedule.record(shared, state, visit, attempts);
    return levels;
  }
};

/// Each level's output is its own, unless `output` makes it new.
std::vector<Attempt> steps(const std::vector<double>& sizes, double output = 0) {
  std::vector<Attempt> attempts;
  for (const double step : sizes) {
    attempts.push_back({.step = step, .fingerprint = 1 + attempts.size() + 10 * output});
  }
  return attempts;
}

using Levels = std::vector<int>;
const std::vector<double> all_long{1, 1, 1, 1, 1};

TEST_CASE("Flat decodes the finest level alone") {
  CHECK(Driver(Flat{}).visit(steps(all_long)) == Levels{4});
}

TEST_CASE("Bare and Eps climb from the bottom until the step passes their threshold") {
  Driver bare(Bare{});
  CHECK(bare.visit(steps({0, 1e-17, 1e-9, 1, 1})) == Levels{0, 1, 2});
  CHECK(bare.visit(steps(all_long)) == Levels{0});
  CHECK(bare.visit(steps({0, 0, 0, 0, 0})) == Levels{0, 1, 2, 3, 4});
  CHECK(Driver(Eps(0.1)).visit(steps({0.05, 0.1, 0.11, 1, 1})) == Levels{0, 1, 2});
}

TEST_CASE("Fixs goes by the count of visits, whatever the step") {
  Driver fixs(Fixs(2));
  for (const int level : {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 4}) {
    CHECK(fixs.visit(steps({0, 0, 0, 0, 0})) == Levels{level});
  }
}

TEST_CASE("Stubr climbs past its last ten outputs") {
  Driver stubr(Stubr{});
  CHECK(stubr.visit(steps(all_long)) == Levels{0});
  for (int other = 1; other <= 9; ++other) {
    CHECK(stubr.visit(steps(all_long, other)) == Levels{0});
  }
  CHECK(stubr.visit(steps(all_long)) == Levels{0, 1});
  CHECK(stubr.visit(steps(all_long)) == Levels{0});
}

TEST_CASE("Rpl resumes where it ended and never descends") {
  Driver rpl(Rpl{});
  CHECK(rpl.visit(steps({0, 0, 1, 1, 1})) == Levels{0, 1, 2});
  CHECK(rpl.visit(steps(all_long)) == Levels{2});
}

TEST_CASE("a sum starts at the later level and accepts when both do, by type or by name") {
  const auto check = [](auto driver) {
    CHECK(driver.visit(steps({1, 0, 0, 0, 0})) == Levels{0});
    CHECK(driver.visit(steps({1, 0.05, 1, 1, 1})) == Levels{1, 2});
  };
  check(Driver(Eps(0.1) + Fixs(1)));
  check(Driver(parse_schedule("FIXS=1 + eps=0.1")));
}

TEST_CASE("Adaptive rises while the next level gains more per unit of work") {
  const std::vector<Attempt> best_on_two{{.gain = 1, .cost = 1},
                                         {.gain = 4, .cost = 2},
                                         {.gain = 12, .cost = 4},
                                         {.gain = 13, .cost = 8},
                                         {.gain = 14, .cost = 16}};
  Driver adaptive(Adaptive{});
  CHECK(adaptive.visit(best_on_two) == Levels{0});
  CHECK(adaptive.visit(best_on_two, 0) == Levels{0, 1});
  for (int probe = 0; probe < 50; ++probe) {
    adaptive.visit(best_on_two, 0);
  }
  CHECK(adaptive.visit(best_on_two) == Levels{2});
  for (int probe = 0; probe < 500; ++probe) {
    adaptive.visit(std::vector<Attempt>(5, {.gain = 0, .cost = 1}), 0);
  }
  CHECK(adaptive.visit(best_on_two) == Levels{4});
}

TEST_CASE("a bad schedule is refused") {
  for (const char* text :
       {"", "flat+", "eps", "eps=", "eps=1", "eps=0,1", "fixs=0", "fixs=1.5", "rpl+rpl", "fast"}) {
    CHECK_THROWS_AS((void)parse_schedule(text), OptionError);
  }
}

}  // namespace schedule_test
