#include <algorithm>
#include <cmath>
#include <stop_token>
#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/threads.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/schedule/parse.hpp>

#include "learn/solver_checks.hpp"

namespace bcfw_test {

using namespace hades;
using namespace hades::test;

/// The default, the textbook, and each option changed alone.
std::vector<BcfwOptions> variants(const BcfwOptions& base) {
  std::vector<BcfwOptions> all(11, base);
  all[1] = base.textbook();
  all[2].sampling = Sampling::uniform;
  all[3].sampling = Sampling::fixed;
  all[4].sample_fraction = 0.01;
  all[5].averaging = Averaging::none;
  all[6].proximal = false;
  all[7].cache_size = 2;
  all[8].reuse_outputs = !base.reuse_outputs;
  all[9].batch_size = 1;
  all[10].cache_size = 0;
  return all;
}

TEST_CASE_TEMPLATE("every variant brackets an independent optimum", Problem, Choice, ValuedChoice,
                   ClimbedChoice) {
  const auto examples = make_choices(20);
  for (const std::vector<Sign>& signs :
       {std::vector<Sign>{}, {Sign::nonpositive, Sign::any, Sign::nonnegative}}) {
    const double optimum = choice_optimum(examples, 0.05, signs);
    for (const BcfwOptions& options :
         variants({.lambda = 0.05, .stop = {.gap = 1e-3, .max_passes = 1e5}, .signs = signs})) {
      const Result result = Bcfw(options).train(Problem{}, examples);
      check_brackets(result, optimum, 1e-3);
      CHECK(result.primal ==
            doctest::Approx(choice_objective(examples, 0.05, view(result.weights))));
      CHECK((signs.empty() || (result.weights[0] <= 0 && result.weights[2] >= 0)));
    }
  }
}

TEST_CASE_TEMPLATE("a path of lambdas reaches each optimum", Problem, Choice, ValuedChoice) {
  const auto examples = make_choices(20);
  const std::vector lambdas{0.01, 10.0, 0.3};
  for (const bool proximal : {false, true}) {
    const auto results = Bcfw({.stop = {.gap = 1e-5, .max_passes = 1e5}, .proximal = proximal})
                             .train_path(Problem{}, examples, lambdas);
    for (std::size_t index = 0; index < lambdas.size(); ++index) {
      check_brackets(results[index], choice_optimum(examples, lambdas[index]), 1e-5);
    }
  }
}

TEST_CASE("lambda is chosen by the validation loss") {
  const auto validation = make_choices(200, 0, 2);
  const LambdaChoice choice =
      choose_lambda(Bcfw{}, Choice{}, make_choices(40, 0), validation, {100, 1e-3, 10});
  CHECK(choice.lambda == 1e-3);
  CHECK(choice.losses[1] == mean_loss(Choice{}, validation, choice.result.weights));
  CHECK(choice.losses[1] < choice.losses[0]);
}

TEST_CASE("a choice of lambda that was cut short says so, and passes over what never started") {
  const std::vector<Result> results{
      {.weights = {2}, .termination = Termination::gap_reached, .passes = 9},
      {.weights = {3}, .termination = Termination::stop_requested, .passes = 1},
      {.weights = {1}, .termination = Termination::stop_requested}};
  const LambdaChoice choice =
      detail::best_of({1, 0.1, 0.01}, results, [](Weights w) { return w[0]; });
  CHECK(choice.lambda == 1);
  CHECK(choice.result.termination == Termination::stop_requested);
  CHECK(choice.unfinished == std::vector{0.1, 0.01});
}

TEST_CASE("a bad option stays one when an example is named") {
  CHECK_THROWS_WITH_AS(detail::for_example(3, [] { fail<OptionError>("no"); }), "example 3: no",
                       OptionError);
}

template <class Block, class Problem>
void check_invariants(const Problem& problem, Examples<Problem> examples) {
  for (BcfwOptions options : variants({.lambda = 0.02, .stop = {.gap = 0, .max_passes = 12}})) {
    options.reuse_outputs = options.reuse_outputs && !std::same_as<Block, detail::OutputBlock<int>>;
    const Serial serial;
    const detail::TrainingSetOf<Problem, Serial> data(problem, examples, serial);
    const detail::Effort effort = settle_for(data, options, false);
    detail::ExampleSets sets = detail::deal<Block>(data, options, effort, Adaptive{}, {});
    const BlockReader<Block, Problem> blocks(problem, sets);
    detail::LocalSteps steps(std::move(sets), effort);
    check_steps(steps, blocks, data, options, effort);
  }
}

TEST_CASE("every step ascends its dual, and moves the weights as it moves the blocks") {
  const PathData loopy(12, {.nodes = 12, .extra_edges = 10, .void_share = 0.1});
  check_invariants<detail::FeatureBlock<GraphLabels>>(loopy.crf, loopy.examples);
  check_invariants<detail::FeatureBlock<int>>(ClimbedChoice{}, make_choices(30));
  check_invariants<detail::OutputBlock<int>>(ValuedChoice{}, make_choices(30));
}

TEST_CASE("the schedules reach the optimum, but for two that may stall below it") {
  const PathData data;
  const BcfwOptions options{.lambda = 1, .stop = {.gap = 2e-3, .max_passes = 5000}};
  const Result flat = Bcfw({.lambda = 1, .stop = {.gap = 1e-5, .max_passes = 5000}}, Flat{})
                          .train(data.crf, data.examples);
  REQUIRE(flat.termination == Termination::gap_reached);
  for (const BcfwOptions& solver : {options, options.textbook()}) {
    for (const char* name :
         {"flat", "eps=0.01", "fixs=3", "stubr", "stubr+rpl", "adaptive", "bare", "rpl"}) {
      INFO(std::string(name));
      const Result result = Bcfw(solver, parse_schedule(name)).train(data.crf, data.examples);
      CHECK(*result.dual <= flat.primal * (1 + 1e-6));
      CHECK(result.primal >= *flat.dual * (1 - 1e-6));
      if (name != std::string("bare") && name != std::string("rpl")) {
        CHECK(result.termination == Termination::gap_reached);
        CHECK(result.certified);
      }
    }
  }
}

TEST_CASE(
    "the bits depend on neither threads, observer, earlier runs nor how a schedule is named") {
  const PathData data(40, {.nodes = 24, .extra_edges = 20, .void_share = 0.1});
  const BcfwOptions options{.stop = {.max_passes = 15}};
  const Bcfw solver(options, Stubr{} + Rpl{});
  const Result expected = solver.train(data.crf, data.examples);
  CHECK(expected.levels.size() == 3);
  Result seen;
  const auto watch = [&](const Progress& progress) {
    seen.weights = progress.weights();
    seen.dual = progress.dual();
  };
  CHECK(solver.train(data.crf, data.examples, watch).weights == expected.weights);
  CHECK(seen.weights == expected.weights);
  CHECK(seen.dual == expected.dual);
  for (const int threads : {2, 5}) {
    const Result result =
        Bcfw(options, parse_schedule("stubr+rpl"), Threads(threads)).train(data.crf, data.examples);
    CHECK(result.weights == expected.weights);
    CHECK(result.primal == expected.primal);
  }
}

TEST_CASE("an observer sees what a run that stopped there would return") {
  const auto examples = make_choices(40);
  const Bcfw solver({.lambda = 0.05, .stop = {.gap = 0}});
  for (const double passes : {0.5, 3.0, 7.25}) {
    Result seen;
    const Result result = solver.train(Choice{}, examples, [&](const Progress& progress) {
      seen = {.weights = progress.weights(), .dual = progress.dual()};
      return progress.passes < passes ? Control::proceed : Control::stop;
    });
    CHECK(seen.weights == result.weights);
    // Inside a pass the observer may have the dual of the last one's end.
    CHECK((passes == std::floor(passes) ? seen.dual == result.dual : seen.dual <= result.dual));
  }
}

TEST_CASE("each limit ends a run with its own reason") {
  const auto examples = make_choices(40);
  const auto train = [&](Stopping stop, const Observer& observer = {}) {
    stop.gap = 0;
    return Bcfw({.stop = stop}).train(Choice{}, examples, observer);
  };
  CHECK(train({.max_passes = 2.5}).passes == 2.5);
  CHECK(train({.max_passes = 0}).weights == std::vector<double>(3));
  CHECK(*train({.absolute_gap = 1e-3}).gap() <= 1e-3);
  CHECK(train({.max_passes = 1e9, .time_limit = 1e-3}).termination == Termination::time_limit);
  const auto stop_in_second_pass = [](const Progress& progress) {
    return progress.passes > 1 ? Control::stop : Control::proceed;
  };
  CHECK(train({}, stop_in_second_pass).passes < 2);
  std::stop_source source;
  source.request_stop();
  CHECK(train({.token = source.get_token()}).termination == Termination::stop_requested);
}

/// Claims to be exact, but answers with the least violated output after its first calls.
struct Deceptive : Choice {
  int* honest_calls = nullptr;

  [[nodiscard]] int most_violated(Weights w, const Input& x, int truth) const {
    const auto value = [&](int y) { return loss(truth, y) + x.row(y).dot(w); };
    return (*honest_calls)-- > 0 ? Choice::most_violated(w, x, truth)
                                 : std::ranges::min(std::views::iota(0, 4), {}, value);
  }
};

TEST_CASE(
    "an oracle that answers worse than the truth gives neither convergence nor a certificate") {
  int honest_calls = 100;
  const Result result = Bcfw({.lambda = 1, .stop = {.gap = 1e-9}})
                            .train(Deceptive{{}, &honest_calls}, make_choices(20));
  CHECK(result.termination == Termination::weak_oracle);
  CHECK_FALSE(result.certified);
}

TEST_CASE("a run whose schedule never reaches the finest level ends as stalled") {
  const PathData data;
  const Result result =
      Bcfw(BcfwOptions{.lambda = 1, .stop = {.max_passes = 1e6}}.textbook(), Fixs(1 << 30))
          .train(data.crf, data.examples);
  CHECK(result.termination == Termination::stalled);
  CHECK(result.passes < 5000);
}

TEST_CASE("bad options and examples are refused by name") {
  auto examples = make_choices(40);
  const auto train = [&] { return Bcfw({}, Flat{}, Threads(2)).train(Choice{}, examples); };
  CHECK_THROWS_WITH_AS(Bcfw({.lambda = 0}), "lambda must be positive, not 0", OptionError);
  CHECK_THROWS_AS(Bcfw({.sample_fraction = 1.5}), OptionError);
  CHECK_THROWS_AS((void)Bcfw({.signs = {Sign::any}}).train(Choice{}, examples), OptionError);
  examples[7].input(examples[7].truth, 1) = std::nan("");
  CHECK_THROWS_WITH(train(), doctest::Contains("example 7: an output's loss + score is"));
  examples[3].weight = -1;
  CHECK_THROWS_WITH(train(), "example 3: its weight is -1, expected a finite number of at least 0");
  examples.clear();
  CHECK_THROWS_WITH(train(), "there are no training examples");
}

TEST_CASE("examples that are all void, empty or weightless train to zero weights") {
  PathData data(2, {.nodes = 5, .void_share = 1});
  data.examples.push_back(make_graph_example({.shared_features = {1}}, {}));
  data.examples.push_back(PathData(1).examples[0]);
  data.examples.back().weight = 0;
  const Result result = Bcfw{}.train(data.crf, data.examples);
  CHECK(result.termination == Termination::gap_reached);
  CHECK(view(result.weights).norm() == 0);
}

}  // namespace bcfw_test
