#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/distributed.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/learn/online.hpp>
#include <hades/schedule/parse.hpp>

#include "learn/solver_checks.hpp"

namespace checkpoint_test {

using namespace hades;
using namespace hades::test;

/// Keeps every state that is saved, and loads the last.
struct History : CheckpointStore {
  std::vector<std::string> states;

  bool load(const Group& /*group*/, const StateVisitor& visitor) override {
    if (states.empty()) {
      return false;
    }
    std::size_t offset = 0;
    const auto read = [&](std::span<char> bytes) {
      offset += states.back().copy(bytes.data(), bytes.size(), offset);
    };
    Archive archive(read, states.back().size());
    visitor(archive);
    return true;
  }

  void save(const Group& /*group*/, const StateVisitor& visitor) override {
    Archive archive([&state = states.emplace_back()](std::string_view bytes) { state += bytes; });
    visitor(archive);
  }
};

Checkpoint holding(const std::string& state, double interval = 1e9) {
  const auto history = std::make_shared<History>();
  history->states = {state};
  return Checkpoint(history, interval);
}

using Train = std::function<std::vector<Result>(const Checkpoint&)>;

std::vector<std::string> all_states(const Train& train) {
  const auto history = std::make_shared<History>();
  train(Checkpoint(history, 0));
  return history->states;
}

/// A run that dies after any save, and resumes, ends as one that keeps no checkpoint.
void check_resumes(const Train& train) {
  const std::vector<Result> unbroken = train({});
  const std::vector<std::string> states = all_states(train);
  REQUIRE(states.size() > 5);
  const std::size_t stride = 1 + states.size() / 40;
  for (std::size_t back = 0; back < states.size(); back += stride) {
    CAPTURE(back);
    const std::vector<Result> resumed = train(holding(states[states.size() - 1 - back]));
    for (std::size_t index = 0; index < unbroken.size(); ++index) {
      CHECK(resumed[index].weights == unbroken[index].weights);
      CHECK(resumed[index].dual == unbroken[index].dual);
      CHECK(resumed[index].passes == unbroken[index].passes);
      CHECK(resumed[index].termination == unbroken[index].termination);
    }
  }
}

TEST_CASE("BCFW resumes with its messages, caches and schedules") {
  const PathData loopy(12, {.nodes = 12, .extra_edges = 10, .void_share = 0.1});
  const BcfwOptions base{.lambda = 0.05,
                         .stop = {.gap = 0.05, .max_passes = 25},
                         .batch_size = 5,
                         .cache_size = 3,
                         .reuse_outputs = true};
  for (const char* schedule : {"adaptive", "stubr+rpl", "fixs=2"}) {
    for (BcfwOptions options : {base, base.textbook()}) {
      check_resumes([&](const Checkpoint& checkpoint) {
        options.checkpoint = checkpoint;
        return std::vector{
            Bcfw(options, parse_schedule(schedule)).train(loopy.crf, loopy.examples)};
      });
    }
  }
}

TEST_CASE("BCFW resumes with its sources, sweeps and best weights, also past a limit of passes") {
  for (const int count : {1, 5, 20}) {
    const auto examples = make_choices(count, 0.3, count);
    const auto train = [&](double max_passes, const Checkpoint& checkpoint) {
      const Stopping stop{.gap = 1e-7, .max_passes = max_passes};
      return Bcfw({.stop = stop, .checkpoint = checkpoint}).train(ClimbedChoice{}, examples);
    };
    check_resumes([&](const Checkpoint& checkpoint) { return std::vector{train(50, checkpoint)}; });
    const Result unbroken = train(50, {});
    for (int passes = 1; passes < unbroken.passes; ++passes) {
      const Checkpoint checkpoint(std::make_shared<History>());
      CHECK(train(passes, checkpoint).passes == passes);
      CHECK(train(50, checkpoint).weights == unbroken.weights);
    }
  }
}

TEST_CASE("every learner resumes") {
  const auto examples = make_choices(300);
  const ValuedChoice problem;
  const Distributed executor;
  const std::vector signs{Sign::nonpositive, Sign::any, Sign::any};
  const Stopping to_gap{.gap = 1e-3};
  const Stopping three_passes{.gap = 0, .max_passes = 3};
  const std::map<std::string, Train> learners{
      {"path",
       [&](const Checkpoint& checkpoint) {
         return Bcfw({.stop = to_gap, .signs = signs, .checkpoint = checkpoint})
             .train_path(problem, examples, {0.1, 1, 0.01});
       }},
      {"shards",
       [&](const Checkpoint& checkpoint) {
         return CoDBcfw({.stop = to_gap, .sample_fraction = 0.3, .checkpoint = checkpoint},
                        {.shards = 3}, Flat{}, executor)
             .train_path(problem, examples, {0.1, 1});
       }},
      {"cutting plane",
       [&](const Checkpoint& checkpoint) {
         return std::vector{
             CuttingPlane({.stop = to_gap, .max_planes = 4, .checkpoint = checkpoint}, executor)
                 .train(problem, examples)};
       }},
      {"subgradient",
       [&](const Checkpoint& checkpoint) {
         return std::vector{Subgradient({.stop = three_passes, .checkpoint = checkpoint}, executor)
                                .train(problem, examples)};
       }},
      {"perceptron",
       [&](const Checkpoint& checkpoint) {
         return std::vector{Perceptron({.stop = three_passes, .checkpoint = checkpoint})
                                .train(Choice{}, examples)};
       }},
      {"L-BFGS, until its line search fails", [&](const Checkpoint& checkpoint) {
         return std::vector{Lbfgs({.l1 = 0.01,
                                   .stop = {.gap = 0, .max_passes = 60},
                                   .history = 2,
                                   .checkpoint = checkpoint},
                                  executor)
                                .train(problem, examples)};
       }}};
  for (const auto& learner : learners) {
    INFO(learner.first);
    check_resumes(learner.second);
  }
}

TEST_CASE("a run that was stopped or reached its pass limit goes on") {
  const auto examples = make_choices(50);
  const auto train = [&](double passes, const Checkpoint& checkpoint, double stop_at) {
    const auto stop = [&](const Progress& progress) {
      return progress.passes >= stop_at ? Control::stop : Control::proceed;
    };
    return Bcfw({.stop = {.gap = 0, .max_passes = passes}, .checkpoint = checkpoint})
        .train(ValuedChoice{}, examples, stop);
  };
  const Checkpoint checkpoint(std::make_shared<History>());
  CHECK(train(12, checkpoint, 2.5).termination == Termination::stop_requested);
  CHECK(train(5, checkpoint, 99).passes == 5);
  CHECK(train(12, checkpoint, 99).weights == train(12, {}, 99).weights);
  CHECK(train(3, checkpoint, 99).passes == 12);
}

TEST_CASE("a checkpoint from other data or options is refused by name") {
  const auto examples = make_choices(20);
  const std::string state =
      all_states([&](const Checkpoint& checkpoint) {
        return std::vector{Bcfw({.checkpoint = checkpoint}).train(ValuedChoice{}, examples)};
      }).back();
  const auto refuses = [&](BcfwOptions options, const auto& data, const char* cause) {
    options.checkpoint = holding(state);
    CHECK_THROWS_WITH_AS(static_cast<void>(Bcfw(options).train(ValuedChoice{}, data)),
                         doctest::Contains(cause), Error);
  };
  refuses({.lambda = 0.02}, examples, "lambda '0.01', not '0.02'");
  refuses({.seed = 1}, examples, "seed '0', not '1'");
  refuses({.start = {1, 2, 3}}, examples, "starting weights 'none'");
  refuses({}, make_choices(21), "data of size '20', not '21'");
  auto changed = examples;
  changed[7].truth = (changed[7].truth + 1) % 4;
  refuses({}, changed, "example 7 differs");
  changed = examples;
  changed[3].input *= -1;
  refuses({}, changed, "example 3 differs");
  CHECK_THROWS_WITH(
      static_cast<void>(Perceptron({.checkpoint = holding(state)}).train(Choice{}, examples)),
      doctest::Contains("solver 'bcfw', not 'perceptron'"));
}

/// The last state of a short run of BCFW.
std::string state_of(BcfwOptions options, const std::vector<ExampleOf<Choice>>& examples,
                     const Settings& own = {}) {
  return all_states([&](const Checkpoint& checkpoint) {
           options.stop = {.gap = 0, .max_passes = 2};
           options.checkpoint = checkpoint.with_settings(own);
           return std::vector{Bcfw(options).train(ValuedChoice{}, examples)};
         })
      .back();
}

Result resumed(const Checkpoint& checkpoint, const std::vector<ExampleOf<Choice>>& examples) {
  return Bcfw({.stop = {.gap = 0, .max_passes = 5}, .checkpoint = checkpoint})
      .train(ValuedChoice{}, examples);
}

TEST_CASE("a checkpoint notices a change in a small feature, and forgives rounding") {
  auto examples = make_choices(20);
  for (auto& example : examples) {
    example.input.col(0) *= 1e-9;
  }
  const Checkpoint checkpoint = holding(state_of({}, examples));
  for (const double factor : {-1.0, 1.01, 0.0}) {
    auto changed = examples;
    changed[4].input.col(0) *= factor;
    CHECK_THROWS_WITH(resumed(checkpoint, changed), doctest::Contains("example 4 differs"));
  }
  examples[4].input *= 1 + 1e-7;
  CHECK(resumed(checkpoint, examples).passes == 5);
}

TEST_CASE("settings are matched by name, and a new one says what its absence means") {
  const auto examples = make_choices(20);
  const std::string state = state_of({}, examples, {{"lambda", "mine"}, {"width", 3}});
  const auto resume = [&](const Settings& own) {
    return resumed(holding(state).with_settings(own), examples).passes;
  };
  const Setting mine("lambda", "mine");
  CHECK(resume({{"width", 3}, mine}) == 5);
  CHECK(resume({Setting("depth", 1).if_absent(1), {"width", 3}, mine}) == 5);
  CHECK_THROWS_WITH(resume({Setting("depth", 2).if_absent(1), {"width", 3}, mine}),
                    doctest::Contains("depth '1', not '2'"));
  CHECK_THROWS_WITH(resume({{"depth", 1}, {"width", 3}, mine}), doctest::Contains("had no depth"));
  CHECK_THROWS_WITH(resume({mine}), doctest::Contains("had width '3'"));
}

TEST_CASE("tuning options at their defaults take the values of the checkpoint") {
  const auto examples = make_choices(40);
  const BcfwOptions tuned{.stop = {.gap = 0, .max_passes = 5},
                          .sampling = Sampling::uniform,
                          .sample_fraction = 0.5,
                          .batch_size = 3,
                          .cache_size = 0,
                          .proximal = false};
  CHECK(resumed(holding(state_of(tuned, examples)), examples).weights ==
        Bcfw(tuned).train(ValuedChoice{}, examples).weights);
}

TEST_CASE("a state that is too long, or of a later version, is refused") {
  const auto examples = make_choices(3);
  std::string state = state_of({}, examples);
  CHECK_THROWS_WITH(resumed(holding(state + '\0'), examples), doctest::Contains("too long"));
  ++state[sizeof(std::uint64_t)];  // The version follows the marker.
  CHECK_THROWS_WITH(resumed(holding(state), examples), doctest::Contains("is unknown"));
}

/// Its state is empty at first, and cannot be saved once it is not.
struct Unsavable : Flat {
  struct State {
    std::vector<std::map<int, int>> counts;

    void visit_state(Archive& archive) { archive(counts); }
  };

  static int first_level(const State& /*state*/, const Visit& /*visit*/) { return 0; }
  static bool accepts(const State& /*state*/, const Visit& /*visit*/, const Attempt& /*attempt*/) {
    return true;
  }
  static void record(State& state, const Visit& /*visit*/, Attempts /*attempts*/) {
    state.counts.emplace_back();
  }
};

TEST_CASE("a type that cannot be saved is found before the first step") {
  const Bcfw solver({.checkpoint = Checkpoint(std::make_shared<History>())}, Unsavable{});
  int batches = 0;
  const auto count = [&](const Progress& /*progress*/) { ++batches; };
  CHECK_THROWS_WITH_AS(static_cast<void>(solver.train(Choice{}, make_choices(5), count)),
                       doctest::Contains("visit_state"), OptionError);
  CHECK(batches == 0);
}

TEST_CASE("the released state of a graph CRF, with its messages, resumes") {
  std::ostringstream state;
  state << std::ifstream(HADES_SOURCE_DIR "/tests/fixtures/checkpoints/graph-crf-v1.state").rdbuf();
  const PathData loopy(3, {.nodes = 8, .extra_edges = 4});
  const auto train = [&](double passes) {
    const BcfwOptions options{.stop = {.gap = 0, .max_passes = passes},
                              .checkpoint = holding(state.str())};
    return Bcfw(options, parse_schedule("adaptive")).train(loopy.crf, loopy.examples);
  };
  CHECK(train(0).passes == 6);
  CHECK(*train(0).dual == doctest::Approx(0.00633691));
  CHECK(*train(20).dual > 0.00633691);
}

TEST_CASE("a state that is cut short is refused") {
  const auto examples = make_choices(3);
  const Train train = [&](const Checkpoint& checkpoint) {
    return std::vector{Bcfw({.checkpoint = checkpoint}).train(ValuedChoice{}, examples)};
  };
  const std::string state = all_states(train).back();
  for (std::size_t size = 0; size < state.size(); size += 7) {
    CHECK_THROWS_WITH_AS(train(holding(state.substr(0, size))), doctest::Contains("damaged"),
                         Error);
  }
}

TEST_CASE("a negative learning rate in a state is refused") {
  const auto examples = make_choices(3);
  const Train train = [&](const Checkpoint& checkpoint) {
    return std::vector{
        Subgradient({.checkpoint = checkpoint}, Distributed()).train(ValuedChoice{}, examples)};
  };
  std::string state = all_states(train).back();
  state[state.size() - sizeof(double) - 1] ^= '\x80';  // The divisor's sign. The passes follow it.
  CHECK_THROWS_WITH_AS(train(holding(state)), doctest::Contains("the learning rate"), Error);
}

TEST_CASE("an archive takes the usual types, and names the hook for any other") {
  using Saved = std::tuple<std::vector<std::string>, Eigen::MatrixXf, std::optional<double>,
                           std::vector<bool>>;
  Saved saved{{"a", "", "bc"}, Eigen::MatrixXf::Constant(2, 3, 0.5F), 4.0, {true, false, true}};
  History history;
  history.save({}, [&](Archive& archive) { archive(saved); });
  Saved loaded;
  history.load({}, [&](Archive& archive) { archive(loaded); });
  CHECK((loaded == saved));
  std::map<int, int> unknown;
  CHECK_THROWS_WITH_AS(history.save({}, [&](Archive& archive) { archive(unknown); }),
                       doctest::Contains("visit_state"), OptionError);
}

TEST_CASE("starting weights change the way and not the optimum") {
  const auto examples = make_choices(40);
  const double optimum = choice_optimum(examples, 0.01);
  const Stopping stop{.gap = 1e-4, .max_passes = 1e5};
  const Result cold = Bcfw({.stop = stop}).train(ValuedChoice{}, examples);
  for (const std::vector<double>& start : {cold.weights, {-9.0, 9.0, 0.0}}) {
    check_brackets(Bcfw({.stop = stop, .start = start}).train(ValuedChoice{}, examples), optimum,
                   1e-4);
  }
  CHECK(Bcfw({.stop = {.max_passes = 0}, .start = cold.weights})
            .train(ValuedChoice{}, examples)
            .primal < 1.01 * optimum);
  const OnlineOptions online{.stop = {.gap = 0, .max_passes = 0}, .start = cold.weights};
  CHECK(Subgradient(online, Distributed()).train(ValuedChoice{}, examples).weights == cold.weights);
}

}  // namespace checkpoint_test
