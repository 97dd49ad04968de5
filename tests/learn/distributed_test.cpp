#include <atomic>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/distributed.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/learn/online.hpp>

#include "learn/solver_checks.hpp"
#include "support/thread_ranks.hpp"

namespace distributed_test {

using namespace hades;
using namespace hades::test;

using Choices = std::vector<ExampleOf<Choice>>;

/// Each rank's result of train(executor, its share of the examples).
std::vector<Result> train_on_ranks(
    int ranks, const Choices& examples,
    const std::function<Result(const Distributed&, const Choices&)>& train) {
  std::vector<Result> results(ranks);
  on_ranks(ranks, [&](const Group& group) {
    results[group.share().index] = train(Distributed(group), share_of(examples, group));
  });
  for (const Result& result : results) {
    CHECK(result.weights == results.front().weights);
    CHECK(result.termination == results.front().termination);
  }
  return results;
}

TEST_CASE("every merge brackets an independent optimum, also with empty shards") {
  const Choices examples = make_choices(21);
  for (const std::vector<Sign>& signs :
       {std::vector<Sign>{}, {Sign::nonpositive, Sign::any, Sign::nonnegative}}) {
    const double optimum = choice_optimum(examples, 0.05, signs);
    const BcfwOptions options{
        .lambda = 0.05, .stop = {.gap = 1e-3, .max_passes = 1e5}, .signs = signs};
    for (const Merge merge : {Merge::line_search, Merge::add, Merge::average}) {
      for (const int shards : {1, 4, 30}) {
        CAPTURE(shards);
        CAPTURE(merge);
        for (const BcfwOptions& solver : {options, options.textbook()}) {
          const CoDBcfw learner(solver, {.shards = shards, .merge = merge}, Flat{}, Distributed());
          check_brackets(learner.train(ValuedChoice{}, examples), optimum, 1e-3);
        }
      }
    }
  }
}

template <class Block, class Problem>
void check_merges(const Problem& problem, Examples<Problem> examples) {
  for (const Merge merge : {Merge::line_search, Merge::add, Merge::average}) {
    for (const bool proximal : {false, true}) {
      // Uniform sampling visits some examples twice in a round.
      BcfwOptions options{.lambda = 0.02,
                          .stop = {.gap = 0, .max_passes = 12},
                          .sampling = Sampling::uniform,
                          .batch_size = 3,
                          .cache_size = 2,
                          .proximal = proximal};
      const Serial serial;
      const Sharding sharding{.shards = 3, .merge = merge};
      const detail::TrainingSetOf<Problem, Serial> data(problem, examples, serial);
      const detail::Effort effort = settle_for(data, options, true);
      detail::ExampleSets shards = detail::deal<Block>(data, options, effort, Adaptive{},
                                                       detail::dealing_for(sharding, data.group()));
      const BlockReader<Block, Problem> blocks(problem, shards);
      detail::ShardedSteps<> steps(data, options, sharding, std::move(shards),
                                   [&] { return detail::work_of_a_pass(data); });
      check_steps(steps, blocks, data, options, effort);
    }
  }
}

TEST_CASE("every merge ascends its dual, and moves the weights as it moves the blocks") {
  const PathData loopy(13, {.nodes = 12, .extra_edges = 10, .void_share = 0.1});
  check_merges<detail::FeatureBlock<GraphLabels>>(loopy.crf, loopy.examples);
  check_merges<detail::OutputBlock<int>>(ValuedChoice{}, make_choices(31));
}

TEST_CASE("the first round of each merge is the one worked out by hand") {
  // Both examples have psi = (2, 0, 0) for the output of loss 3, and every other psi is 0 or worse.
  Choices examples(2, {Choice::Input::Zero(), 0});
  for (auto& example : examples) {
    example.input(3, 0) = -2;
  }
  const auto first_weight = [&](Merge merge, double beta) {
    const BcfwOptions options = BcfwOptions{.lambda = 1, .stop = {.max_passes = 1}}.textbook();
    return CoDBcfw(options, {.shards = 2, .merge = merge, .beta = beta}, Flat{}, Distributed())
        .train(ValuedChoice{}, examples)
        .weights[0];
  };
  // Alone, each shard would step all the way, to w = 1 and b = 1.5. The dual 3 t - 2 t^2 of their
  // sum peaks at t = 3/4.
  CHECK(first_weight(Merge::average, 1) == doctest::Approx(1));
  CHECK(first_weight(Merge::average, 2) == doctest::Approx(2));
  CHECK(first_weight(Merge::line_search, 1) == doctest::Approx(1.5));
  CHECK(first_weight(Merge::add, 1) == doctest::Approx(1.5));
}

TEST_CASE("a round visits the sample fraction, and at least one example of each shard") {
  const Choices examples = make_choices(40);
  for (const auto& [fraction, rounds] : {std::pair(1.0, 1), {0.2, 5}, {1e-6, 10}}) {
    int calls = 0;
    const BcfwOptions options{.stop = {.gap = 0, .max_passes = 2}, .sample_fraction = fraction};
    const Result result =
        CoDBcfw(options, {.shards = 4, .short_rounds = false}, Flat{}, Distributed())
            .train(ValuedChoice{}, examples, [&](const Progress&) { ++calls; });
    CHECK(calls == 1 + 2 * rounds);
    CHECK(result.levels.at(0).calls == 80);
  }
}

TEST_CASE("ranks give the bits of as many shards in one process") {
  for (const int count : {2, 50}) {
    const Choices examples = make_choices(count);
    const auto train = [](const Distributed& executor, const Choices& own) {
      const BcfwOptions options{.stop = {.gap = 0, .max_passes = 9}, .sample_fraction = 0.25};
      return CoDBcfw(options, {.shards = 3}, Flat{}, executor).train(ValuedChoice{}, own);
    };
    const Result alone = train(Distributed({}, Threads(2)), examples);
    const Result together = train_on_ranks(3, examples, train).front();
    CHECK(together.weights == alone.weights);
    CHECK(together.dual == alone.dual);
    CHECK(together.primal == doctest::Approx(alone.primal).epsilon(1e-12));
  }
}

TEST_CASE("ranks may hold any examples, or none") {
  const Choices examples = make_choices(20);
  std::vector<Result> results(3);
  on_ranks(3, [&](const Group& group) {
    const std::array starts{0, 0, 17, 20};
    const int rank = group.share().index;
    const auto own = std::span(examples).subspan(starts[rank], starts[rank + 1] - starts[rank]);
    results[rank] = CoDBcfw({.lambda = 0.05, .stop = {.gap = 1e-3, .max_passes = 1e5}},
                            {.shards = 6}, Flat{}, Distributed(group))
                        .train(ValuedChoice{}, own);
  });
  check_brackets(results[0], choice_optimum(examples, 0.05), 1e-3);
}

TEST_CASE("the other learners reach on ranks what they reach alone") {
  for (const int count : {2, 40}) {
    const Choices examples = make_choices(count);
    const double optimum = choice_optimum(examples, 0.1);
    const auto planes = [](const Distributed& executor, const Choices& own) {
      return CuttingPlane({.lambda = 0.1, .stop = {.gap = 1e-4}}, executor)
          .train(ValuedChoice{}, own);
    };
    check_brackets(train_on_ranks(3, examples, planes).front(), optimum, 1e-4);

    const auto descent = [](const Distributed& executor, const Choices& own) {
      return Subgradient({.lambda = 0.1, .stop = {.gap = 0, .max_passes = 8000.0 / own.size()}},
                         executor)
          .train(ValuedChoice{}, own);
    };
    CHECK(train_on_ranks(2, examples, descent).front().primal < 1.02 * optimum);

    const auto likelihood = [](const Distributed& executor, const Choices& own) {
      return Lbfgs({.lambda = 0.1, .stop = {.gap = 1e-9}}, executor).train(ValuedChoice{}, own);
    };
    const Result together = train_on_ranks(3, examples, likelihood).front();
    CHECK(together.termination == Termination::gap_reached);
    CHECK(together.primal ==
          doctest::Approx(likelihood(Distributed(), examples).primal).epsilon(1e-8));
  }
}

TEST_CASE("a stop on one rank ends all") {
  const auto train = [](const Distributed& executor, const Choices& own) {
    const auto stop_one = [&](const Progress& progress) {
      const bool stops = executor.group().share().index == 1 && progress.passes >= 3;
      return stops ? Control::stop : Control::proceed;
    };
    return CoDBcfw({.stop = {.gap = 0}}, {}, Flat{}, executor).train(ValuedChoice{}, own, stop_one);
  };
  const Result result = train_on_ranks(3, make_choices(30), train).front();
  CHECK(result.termination == Termination::stop_requested);
  CHECK(result.passes == 3);
}

TEST_CASE("an error on one rank reaches all, with the example's number among all") {
  Choices examples = make_choices(30);
  examples[17].input.setConstant(std::numeric_limits<double>::quiet_NaN());
  std::vector<std::string> messages(3);
  on_ranks(3, [&](const Group& group) {
    try {
      static_cast<void>(CoDBcfw({}, {}, Flat{}, Distributed(group))
                            .train(ValuedChoice{}, share_of(examples, group)));
    } catch (const Error& error) {
      messages[group.share().index] = error.what();
    }
  });
  CHECK(messages[0].starts_with("example 17: "));
  CHECK(messages == std::vector(3, messages[0]));
}

TEST_CASE("a transport that allows no threads gets none") {
  struct Unthreaded : ThreadTransport {
    using ThreadTransport::ThreadTransport;
    [[nodiscard]] bool allows_threads() const override { return false; }
  };
  ThreadTransport::Meeting meeting(1);
  const Group group(std::make_shared<Unthreaded>(meeting, 0));
  CHECK(Distributed(group).workers() == 1);
  CHECK_THROWS_WITH_AS(Distributed(group, Threads(2)), doctest::Contains("FUNNELED"), OptionError);
}

TEST_CASE("ranks that disagree fail and do not hang") {
  const auto sum_unequal = [](const Group& group) {
    std::vector<double> values(1 + group.share().index);
    group.sum(values);
  };
  CHECK_THROWS_WITH_AS(on_ranks(2, sum_unequal), doctest::Contains("out of step"), Error);
  const auto uneven = [](const Group& group) { Sharding{.shards = 3}.validate(group); };
  CHECK_THROWS_AS(on_ranks(2, uneven), OptionError);
}

}  // namespace distributed_test
