#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/problem.hpp>

namespace problem_check_test {

using namespace hades;

enum class Planted {
  nothing,
  loss_at_truth,
  negative_loss,
  index_out_of_range,
  nan_feature,
  wrong_difference,
  wrong_decoded_difference,
  value_without_loss,
  returns_truth,
  forgets_loss,
  forgets_score,
  assumes_positive_weights,
  skips_an_output,
  coarse_level_claims_exact,
  warm_start_claims_exact,
  levels_do_not_nest,
  keeps_first_input,
  predicts_worst,
  throws,
  improves_downhill,
};

/// Six classes on three levels, which hold the first two, the first four and all of them.
struct Toy {
  using Input = double;
  using Output = int;
  static constexpr int classes = 6;

  Planted fault = Planted::nothing;

  [[nodiscard]] bool has(Planted planted) const { return fault == planted; }
  [[nodiscard]] int dimension() const { return classes; }

  [[nodiscard]] double loss(int truth, int y) const {
    const int distance = has(Planted::negative_loss) ? y - truth : std::abs(y - truth);
    return distance + (has(Planted::loss_at_truth) ? 1 : 0);
  }

  void add_features(double x, int y, FeatureSink out) const {
    out.add(y + (has(Planted::index_out_of_range) ? 1 : 0), has(Planted::nan_feature) ? NAN : x);
  }

  void add_feature_difference(double x, int plus, int minus, FeatureSink out) const {
    add_features(x, plus, out);
    add_features(x, minus, out.scaled(has(Planted::wrong_difference) ? 1 : -1));
  }

  [[nodiscard]] int predict(Weights w, double x) const {
    const double sign = has(Planted::predicts_worst) ? -1 : 1;
    return std::ranges::max(std::views::iota(0, classes), {},
                            [&](int y) { return sign * x * w[y]; });
  }

  struct Oracle {
    struct Memory {};

    const Toy* toy;
    Weights w{};
    double x = 0;
    int truth = 0;
    int answer = 0;
    bool is_warm = false;

    int bind(Weights weights, double input, int true_class) {
      if (toy->has(Planted::throws)) {
        throw std::logic_error("no licence for the solver");
      }
      w = weights;
      x = toy->has(Planted::keeps_first_input) && x != 0 ? x : input;
      truth = true_class;
      is_warm = false;
      return 3;
    }

    int bind(Weights weights, double input, int true_class, Memory& /*memory*/, int /*effort*/) {
      const int levels = bind(weights, input, true_class);
      is_warm = true;
      return levels;
    }

    [[nodiscard]] double value(int y) const {
      return (toy->has(Planted::value_without_loss) ? 0 : toy->loss(truth, y)) + x * w[y];
    }

    [[nodiscard]] double rank(int y) const {
      const double weight = toy->has(Planted::assumes_positive_weights) ? std::abs(w[y]) : w[y];
      return (toy->has(Planted::forgets_loss) ? 0 : toy->loss(truth, y)) +
             (toy->has(Planted::forgets_score) ? 0 : x * weight);
    }

    double decode(int level, int& y) {
      const int first = toy->has(Planted::levels_do_not_nest) && level == 1 ? 2 : 0;
      const bool cuts_short = toy->has(Planted::skips_an_output) ||
                              (toy->has(Planted::warm_start_claims_exact) && is_warm);
      const auto offered = std::views::iota(first, 2 * level + (cuts_short ? 1 : 2));
      y = std::ranges::max(offered, {}, [&](int option) { return rank(option); });
      answer = y = toy->has(Planted::returns_truth) ? truth : y;
      return level == 2 || toy->has(Planted::coarse_level_claims_exact) ? 0 : unknown_excess;
    }

    void improve(int& y) const {
      const int next = (y + 1) % classes;
      const auto worth = [&](int option) { return toy->loss(truth, option) + x * w[option]; };
      y = worth(next) > worth(y) || toy->has(Planted::improves_downhill) ? next : y;
    }

    void add_decoded_difference(FeatureSink out) const {
      const bool flipped = toy->has(Planted::wrong_decoded_difference);
      toy->add_features(x, flipped ? answer : truth, out);
      toy->add_features(x, flipped ? truth : answer, out.scaled(-1));
    }
  };

  [[nodiscard]] Oracle make_oracle() const { return {this}; }
};

/// The least that a problem can be: no `predict`, and an oracle that claims nothing.
struct Plain {
  using Input = double;
  using Output = int;
  Toy toy;

  [[nodiscard]] int dimension() const { return toy.dimension(); }
  [[nodiscard]] double loss(int truth, int y) const { return toy.loss(truth, y); }
  void add_features(double x, int y, FeatureSink out) const { toy.add_features(x, y, out); }
  [[nodiscard]] int most_violated(Weights w, double x, int truth) const {
    Toy::Oracle oracle = toy.make_oracle();
    int y = 0;
    oracle.decode(oracle.bind(w, x, truth) - 1, y);
    return y;
  }
};

const std::vector<ExampleOf<Toy>> examples{{1.0, 0}, {-2.0, 3}, {0.5, 5}};

auto all_classes(double /*x*/, int /*truth*/) {
  return std::views::iota(0, Toy::classes);
}

TEST_CASE("correct problems pass the check") {
  CHECK(check_problem(Toy{}, examples).passed());
  CHECK(check_problem(Plain{}, examples).passed());
  const CheckReport report = check_problem(Toy{}, examples, all_classes);
  CHECK(report.summary().starts_with("no faults"));
  CHECK(report.comparisons > 1000);
}

TEST_CASE("each planted fault is found and named") {
  const std::vector<std::pair<Planted, FaultKind>> cases{
      {Planted::loss_at_truth, FaultKind::loss},
      {Planted::negative_loss, FaultKind::loss},
      {Planted::index_out_of_range, FaultKind::features},
      {Planted::nan_feature, FaultKind::features},
      {Planted::wrong_difference, FaultKind::feature_difference},
      {Planted::wrong_decoded_difference, FaultKind::feature_difference},
      {Planted::value_without_loss, FaultKind::value},
      {Planted::returns_truth, FaultKind::oracle},
      {Planted::forgets_loss, FaultKind::oracle},
      {Planted::forgets_score, FaultKind::oracle},
      {Planted::assumes_positive_weights, FaultKind::oracle},
      {Planted::skips_an_output, FaultKind::oracle},
      {Planted::coarse_level_claims_exact, FaultKind::oracle},
      {Planted::warm_start_claims_exact, FaultKind::oracle},
      {Planted::levels_do_not_nest, FaultKind::nesting},
      {Planted::keeps_first_input, FaultKind::stale_state},
      {Planted::predicts_worst, FaultKind::prediction},
      {Planted::improves_downhill, FaultKind::improvement},
      {Planted::throws, FaultKind::exception}};
  for (const auto& planted : cases) {
    CAPTURE(planted.first);
    CHECK(check_problem(Toy{planted.first}, examples, all_classes).has(planted.second));
    CHECK(check_problem(Toy{planted.first}, examples).has(planted.second));
  }
}

TEST_CASE("a bare most_violated that returns the truth or forgets the loss is found") {
  for (const Planted fault : {Planted::returns_truth, Planted::forgets_loss}) {
    for (const bool approximate : {false, true}) {
      const CheckOptions options{.approximate = approximate};
      CHECK(check_problem(Plain{{fault}}, examples, options).has(FaultKind::oracle));
      CHECK(check_problem(Plain{{fault}}, examples, all_classes, options).has(FaultKind::oracle));
    }
  }
  CHECK(check_problem(Plain{{Planted::forgets_loss}}, examples)
            .summary()
            .starts_with("example 0: at w = 0"));
}

TEST_CASE("an approximate oracle is held only to what it claims") {
  CHECK(check_problem(Plain{{Planted::forgets_score}}, examples, all_classes, {.approximate = true})
            .passed());
  CHECK(!check_problem(Toy{Planted::forgets_score}, examples, {.approximate = true}).passed());
}

TEST_CASE("the check respects sign constraints") {
  const Plain problem{{Planted::assumes_positive_weights}};
  const CheckOptions options{.signs = std::vector(Toy::classes, Sign::nonnegative)};
  CHECK(check_problem(problem, examples, all_classes, options).passed());
  CHECK_THROWS_AS((void)check_problem(problem, examples, {.signs = {Sign::any}}), OptionError);
  CHECK_THROWS_AS((void)check_problem(problem, {}), OptionError);
}

}  // namespace problem_check_test
