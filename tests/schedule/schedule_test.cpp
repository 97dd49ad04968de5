// Which levels each schedule makes the solver decode, on a problem whose answers a test dictates.
#include <algorithm>
#include <array>
#include <ranges>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/schedule/parse.hpp>

namespace schedule_test {

using namespace hades;

constexpr int level_count = 5;

/// What one visit finds. The output of level l has the one feature `first_feature + l`.
///
/// Towards such an output the first step is its loss, up to 1. After a whole step to a loss L, the
/// step to another output is (loss - L + 1) / 2.
struct Answers {
  std::array<double, level_count> losses{};
  int first_feature = 0;
};

/// By default the truth, which has no feature.
struct Found {
  int feature = -1;
  double loss = 0;
};

using Levels = std::vector<int>;  ///< Those that one visit decoded.
using Visits = std::vector<Levels>;

/// Gives the visits their answers in turn, and notes the levels that they ask for.
struct Scripted {
  using Input = int;
  using Output = Found;

  struct Oracle {
    const std::vector<Answers>* script = nullptr;
    Visits* visits = nullptr;
    bool has_decoded = false;

    int bind(Weights /*w*/, int /*x*/, const Output& /*truth*/) {
      has_decoded = false;
      return level_count;
    }
    double decode(int level, Output& y) {
      if (!std::exchange(has_decoded, true)) {
        visits->emplace_back();
      }
      const Answers& answers = script->at(visits->size() - 1);
      visits->back().push_back(level);
      y = {answers.first_feature + level, answers.losses[level]};
      return unknown_excess;
    }
  };

  /// Takes no answer from the script, and finds so large a primal that the run goes on.
  struct EvaluationOracle {
    static int bind(Weights /*w*/, int /*x*/, const Output& /*truth*/) { return 1; }
    static double decode(int /*level*/, Output& y) {
      y = {0, 1e9};
      return unknown_excess;
    }
  };

  Oracle oracle;

  static int dimension() { return 10'000; }
  static double loss(const Output& /*truth*/, const Output& y) { return y.loss; }
  static void add_features(int /*x*/, const Output& y, FeatureSink out) {
    if (y.feature >= 0) {
      out.add(y.feature, 1.0);
    }
  }
  [[nodiscard]] Oracle make_oracle() const { return oracle; }
  static EvaluationOracle make_evaluation_oracle() { return {}; }
};

struct Run {
  Visits visits;
  std::vector<double> weights;
};

/// Plain steps through the whole script, which the examples share in turn.
Run train(const Schedule auto& schedule, const std::vector<Answers>& script, int examples = 1) {
  const BcfwOptions options{
      .lambda = 1.0 / examples,
      .stop = {.gap = 0, .max_passes = static_cast<double>(script.size()) / examples},
      .averaging = Averaging::none};
  const std::vector<ExampleOf<Scripted>> data(examples, {0, Found{}});
  Run run;
  run.weights =
      Bcfw(options.textbook(), schedule).train(Scripted{{&script, &run.visits}}, data).weights;
  REQUIRE(run.visits.size() == script.size());
  return run;
}

Visits visits_of(const char* schedule, const std::vector<Answers>& script) {
  return train(parse_schedule(schedule), script).visits;
}

/// On visit `number`, a whole step on every level, whatever steps of this kind came before.
Answers long_steps(int number, int first_feature = 0) {
  Answers answers{.first_feature = first_feature};
  answers.losses.fill(10.0 * (number + 1));
  return answers;
}

const Answers no_steps;

TEST_CASE("Flat decodes the finest level alone") {
  CHECK(visits_of("flat", {long_steps(0), no_steps}) == Visits{{4}, {4}});
}

TEST_CASE("Bare and Eps climb from the bottom until the step passes their threshold") {
  CHECK(visits_of("bare", {{{0, 1e-17, 1e-9, 1, 1}}, long_steps(1), no_steps}) ==
        Visits{{0, 1, 2}, {0}, {0, 1, 2, 3, 4}});
  CHECK(visits_of("eps=0.1", {{{0.05, 0.1, 0.11, 1, 1}}}) == Visits{{0, 1, 2}});
}

TEST_CASE("the step goes towards the best output of a climb, and not its last") {
  const Run run = train(parse_schedule("eps=0.9"), {{{0.125, 0.5, 0, 0, 0.25}}});
  CHECK(run.visits == Visits{{0, 1, 2, 3, 4}});
  CHECK(std::ranges::equal(run.weights | std::views::take(level_count),
                           std::array{0.0, -0.5, 0.0, 0.0, 0.0}));
}

TEST_CASE("Fixs goes by the count of visits, whatever the step") {
  CHECK(visits_of("fixs=2", std::vector(11, no_steps)) ==
        Visits{{0}, {0}, {1}, {1}, {2}, {2}, {3}, {3}, {4}, {4}, {4}});
}

TEST_CASE("Stubr climbs past its last ten outputs") {
  std::vector<Answers> script;
  for (int number = 0; number < 10; ++number) {
    script.push_back(long_steps(number, number * level_count));
  }
  script.push_back(long_steps(10));  // The first output again, as the tenth from last,
  script.push_back(long_steps(11));  // and then as the eleventh.
  Visits expected(script.size(), {0});
  expected[10] = {0, 1};
  CHECK(visits_of("stubr", script) == expected);
}

TEST_CASE("Rpl resumes where it ended and never descends") {
  CHECK(visits_of("rpl", {{{0, 0, 1, 1, 1}}, long_steps(1)}) == Visits{{0, 1, 2}, {2}});
}

TEST_CASE("a sum starts at the later level and accepts when both do, by type or by name") {
  const std::vector<Answers> script{{{1, 0, 0, 0, 0}}, {{9, 0.1, 9, 9, 9}}};
  const Visits expected{{0}, {1, 2}};
  CHECK(train(Eps(0.1) + Fixs(1), script).visits == expected);
  CHECK(visits_of("FIXS=1 + eps=0.1", script) == expected);
}

TEST_CASE("Adaptive starts on the coarsest level, and ends on the finest where no level gains") {
  // The coarse visits count by their price, and here come to less than a pass.
  const std::vector script(level_count + 2, no_steps);
  Visits visits;
  const std::vector<ExampleOf<Scripted>> examples{{0, Found{}}};
  const BcfwOptions options{.stop = {.gap = 0, .max_passes = 3}};
  (void)Bcfw(options.textbook(), Adaptive{}).train(Scripted{{&script, &visits}}, examples);
  CHECK(visits == Visits{{0}, {1}, {2}, {3}, {4}, {4}, {4}});
}

TEST_CASE("a bad schedule is refused") {
  for (const char* text :
       {"", "flat+", "eps", "eps=", "eps=1", "eps=0,1", "fixs=0", "fixs=1.5", "rpl+rpl", "fast"}) {
    CHECK_THROWS_AS((void)parse_schedule(text), OptionError);
  }
}

}  // namespace schedule_test
