// Few examples, limits, local searches and runs that go on from each other's working sets.
#include <algorithm>
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/threads.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/model/chain_crf.hpp>

#include "learn/solver_checks.hpp"

namespace working_sets_test {

using namespace hades;
using namespace hades::test;

TEST_CASE_TEMPLATE("a few examples bracket an independent optimum, with the same bits on threads",
                   Problem, Choice, ValuedChoice, ClimbedChoice) {
  for (const int count : {1, 2, 7, 15}) {
    const auto examples = make_choices(count, 0.3, count);
    for (const std::vector<Sign>& signs :
         {std::vector<Sign>{}, {Sign::nonpositive, Sign::any, Sign::nonnegative}}) {
      const BcfwOptions options{.lambda = 0.02, .stop = {.gap = 1e-4}, .signs = signs};
      const Result result = Bcfw(options).train(Problem{}, examples);
      check_brackets(result, choice_optimum(examples, 0.02, signs), 1e-4);
      CHECK(result.primal ==
            doctest::Approx(choice_objective(examples, 0.02, view(result.weights))));
      CHECK(Bcfw(options, Adaptive{}, Threads(3)).train(Problem{}, examples).weights ==
            result.weights);
    }
  }
}

/// Notes the most tasks that it was given at once.
struct WidthGauge : Serial {
  int* widest = nullptr;

  [[nodiscard]] static int workers() { return 2; }
  void for_each(int count, auto&& task) const {
    *widest = std::max(*widest, count);
    Serial::for_each(count, task);
  }
};

TEST_CASE("a few examples are all decoded at once") {
  for (const int count : {2, 15}) {
    int widest = 0;
    std::vector<int> widths;
    const auto watch = [&](const Progress& progress) {
      if (progress.passes > std::ssize(widths)) {
        widths.push_back(widest);
      }
      widest = 0;
    };
    const Result result =
        Bcfw({}, Adaptive{}, WidthGauge{{}, &widest}).train(Choice{}, make_choices(count), watch);
    CHECK(widths == std::vector<int>(static_cast<std::size_t>(result.passes), count));
  }
}

TEST_CASE("a run that ends on a limit is no worse than zero, or than where it started") {
  for (const int count : {1, 3, 40}) {
    auto examples = make_choices(count, 0.5, 3);
    for (auto& example : examples) {
      example.input *= 100;
    }
    const double lambda = 1e-4;
    const std::vector<double> good = Bcfw({.lambda = lambda}).train(Choice{}, examples).weights;
    const double at_zero = choice_objective(examples, lambda, Eigen::Vector3d::Zero());
    for (const double passes : {0.0, 0.5, 1.0, 2.0, 5.0}) {
      BcfwOptions options{.lambda = lambda, .stop = {.gap = 0, .max_passes = passes}};
      for (const Result& result : {Bcfw(options).train(Choice{}, examples),
                                   CoDBcfw(options, {.shards = 2}).train(Choice{}, examples)}) {
        CHECK(result.primal <= at_zero * (1 + 1e-12));
        CHECK(result.primal ==
              doctest::Approx(choice_objective(examples, lambda, view(result.weights))));
      }
      options.start = good;
      CHECK(Bcfw(options).train(Choice{}, examples).primal <=
            choice_objective(examples, lambda, view(good)) + 1e-12);
    }
  }
}

TEST_CASE("with one example, a later limit never returns worse weights") {
  const auto examples = make_choices(1, 1, 4);
  double last = choice_objective(examples, 1e-3, Eigen::Vector3d::Zero());
  for (int passes = 1; passes < 10; ++passes) {
    const BcfwOptions options{.lambda = 1e-3, .stop = {.gap = 0, .max_passes = 1.0 * passes}};
    const double primal = Bcfw(options).train(Choice{}, examples).primal;
    CHECK(primal <= last * (1 + 1e-12));
    last = primal;
  }
}

/// Exact, but claims only a bound that grows looser as the weights grow.
struct Modest : Choice {
  struct Oracle : ValuedChoice::Oracle {
    double excess = 0;

    int bind(Weights w, const Input& x, int truth) {
      excess = w.norm();
      return ValuedChoice::Oracle::bind(w, x, truth);
    }
    double decode(int level, int& y) const {
      return excess + ValuedChoice::Oracle::decode(level, y);
    }
  };

  static Oracle make_oracle() { return {}; }
};

TEST_CASE("a loose bound neither misleads a run nor keeps it going") {
  for (const int count : {3, 40}) {
    const auto examples = make_choices(count);
    const Result result = Bcfw({.lambda = 0.05}).train(Modest{}, examples);
    CHECK(result.termination == Termination::stalled);
    CHECK(result.passes < 40);
    CHECK(choice_objective(examples, 0.05, view(result.weights)) <=
          1.011 * choice_optimum(examples, 0.05));
  }
}

/// Its local search counts its calls, and goes to the next row however bad that is.
struct Wandering : Choice {
  struct Oracle : ClimbedChoice::Oracle {
    int* calls = nullptr;

    void improve(int& y) const {
      ++*calls;
      y = (y + 1) % 4;
    }
  };

  int* calls = nullptr;

  [[nodiscard]] Oracle make_oracle() const { return {{}, calls}; }
};

TEST_CASE("only the default schedule calls improve, and a bad one cannot break the bound") {
  const auto examples = make_choices(20);
  const BcfwOptions options{.lambda = 0.05, .stop = {.gap = 1e-3}};
  int calls = 0;
  const double optimum = choice_optimum(examples, 0.05);
  check_brackets(Bcfw(options, Flat{}).train(Wandering{{}, &calls}, examples), optimum, 1e-3);
  check_brackets(Bcfw(options, Fixs(1)).train(Wandering{{}, &calls}, examples), optimum, 1e-3);
  CHECK(calls == 0);
  check_brackets(Bcfw(options).train(Wandering{{}, &calls}, examples), optimum, 1e-3);
  CHECK(calls > 0);
}

TEST_CASE_TEMPLATE("working sets carry over to another lambda, more examples and other truths",
                   Problem, Choice, ValuedChoice, ClimbedChoice) {
  for (const int cache_size : {BcfwOptions::automatic, 2}) {
    for (const bool proximal : {true, false}) {
      auto examples = make_choices(20);
      WorkingSets<Problem> kept;
      const auto go_on = [&](double lambda) {
        const Bcfw solver({.lambda = lambda,
                           .stop = {.gap = 1e-3, .max_passes = 1e4},
                           .cache_size = cache_size,
                           .proximal = proximal});
        const Result result = solver.train(Problem{}, examples, kept);
        check_brackets(result, choice_optimum(examples, lambda), 1e-3);
        CHECK(kept.sets.size() == examples.size());
      };
      go_on(0.1);
      go_on(0.03);
      go_on(1);
      examples = make_choices(30);
      go_on(0.1);
      examples[3].truth = (examples[3].truth + 1) % 4;
      examples.resize(25);
      go_on(0.1);
    }
  }
}

TEST_CASE("the working set of an example that no longer takes its outputs is dropped") {
  const ChainCrf crf({.labels = 2, .dense_features = 1});
  const auto sequence = [](int length) {
    return ExampleOf<ChainCrf>{{.dense = Matrix<float>(length, 1, 1)}, std::vector(length, 1)};
  };
  WorkingSets<ChainCrf> kept;
  (void)Bcfw{}.train(crf, std::vector{sequence(2)}, kept);
  const std::vector longer{sequence(50)};
  const Result result = Bcfw({.stop = {.gap = 1e-6}}).train(crf, longer, kept);
  CHECK(result.primal == doctest::Approx(Bcfw({.stop = {.gap = 1e-6}}).train(crf, longer).primal));

  kept.weights.pop_back();
  CHECK_THROWS_WITH((void)Bcfw{}.train(crf, longer, kept), doctest::Contains("weights, expected"));
}

TEST_CASE("the simplex solver reaches the optimum of a singular, badly scaled block") {
  constexpr int corners = 30;
  Random random(7);
  Eigen::MatrixXd psi = Eigen::MatrixXd::NullaryExpr(8, corners, [&] { return random.normal(); });
  psi.topRows(3) *= 1e-3;
  const Matrix<double> gram(psi.transpose().lazyProduct(psi));
  const Eigen::VectorXd losses =
      Eigen::VectorXd::NullaryExpr(corners, [&] { return random.uniform(); });
  constexpr double scale = 1e5;

  detail::SimplexSolver solver;
  solver.alpha.assign(corners, 0);
  solver.alpha[0] = 1;
  solver.gradient.resize(corners);
  double gap = 0;
  for (int round = 0; round < 8; ++round) {
    view(solver.gradient) = losses - scale * gram.view().lazyProduct(view(solver.alpha));
    gap = view(solver.gradient).maxCoeff() - view(solver.gradient).dot(view(solver.alpha));
    solver.maximise(gram, scale, gap);
  }
  CHECK(gap < 1e-8);
  CHECK(view(solver.alpha).minCoeff() >= 0);
  CHECK(view(solver.alpha).sum() == doctest::Approx(1).epsilon(1e-12));
}

}  // namespace working_sets_test
