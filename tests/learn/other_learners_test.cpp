#include <vector>

#include <doctest/doctest.h>

#include <hades/exec/threads.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/online.hpp>

#include "learn/toy_problems.hpp"

namespace other_learners_test {

using namespace hades;
using namespace hades::test;

TEST_CASE("cutting planes and subgradient steps reach an independent optimum") {
  const auto examples = make_choices(20);
  for (const std::vector<Sign>& signs :
       {std::vector<Sign>{}, {Sign::nonpositive, Sign::any, Sign::any}}) {
    const double optimum = choice_optimum(examples, 0.1, signs);
    for (const int max_planes : {4, 200}) {
      const CuttingPlaneOptions options{0.1, {.gap = 1e-4, .max_passes = 1e5}, signs, max_planes};
      const Result planes = CuttingPlane(options).train(Choice{}, examples);
      CHECK(planes.termination == Termination::gap_reached);
      CHECK(planes.certified);
      CHECK(*planes.dual <= optimum + 1e-6);
      CHECK(planes.primal == doctest::Approx(optimum).epsilon(1e-4));
    }
    const Result steps =
        Subgradient({0.1, {.gap = 0, .max_passes = 2000}, 0, signs}).train(Choice{}, examples);
    CHECK(steps.primal == doctest::Approx(optimum).epsilon(1e-3));
    CHECK_FALSE(steps.dual);
    CHECK_FALSE(steps.certified);
  }
}

TEST_CASE("the perceptron equals a plain one that averages every iterate") {
  const auto examples = make_choices(30);
  Eigen::VectorXd w = Eigen::Vector3d::Zero();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (int step = 0; step < 90; ++step) {
    const auto& [x, truth, weight] = examples[step % 30];
    w += weight * (x.row(truth) - x.row(Choice::predict(w, x))).transpose();
    sum += w;
  }
  const OnlineOptions options{
      .stop = {.gap = 0, .max_passes = 3}, .sampling = Sampling::fixed, .batch_size = 1};
  const Result result = Perceptron(options).train(Choice{}, examples);
  CHECK((view(result.weights) - sum / 90).norm() < 1e-10);
}

TEST_CASE("the other learners give the same bits on any number of threads") {
  const auto examples = make_choices(600);
  const Threads threads(3);
  CHECK(CuttingPlane({}, threads).train(Choice{}, examples).weights ==
        CuttingPlane{}.train(Choice{}, examples).weights);
  CHECK(Subgradient({}, threads).train(Choice{}, examples).weights ==
        Subgradient{}.train(Choice{}, examples).weights);
  CHECK(Perceptron({}, threads).train(Choice{}, examples).weights ==
        Perceptron{}.train(Choice{}, examples).weights);
}

TEST_CASE("a learner without a bound refuses a gap") {
  CHECK_THROWS_AS(Subgradient({.stop = {.gap = 0.1}}), OptionError);
  CHECK_THROWS_AS(Perceptron({.stop = {.gap = 0, .absolute_gap = 0.1}}), OptionError);
}

}  // namespace other_learners_test
