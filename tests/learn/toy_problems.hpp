// Small problems for the learners' tests, and an optimum that owes nothing to them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>

#include "support/random_graphs.hpp"

namespace hades::test {

/// Picks one of four rows. Three weights are few enough to minimise over by nested search.
struct Choice {
  using Input = Eigen::Matrix<double, 4, 3, Eigen::DontAlign>;
  using Output = int;
  static constexpr bool exact_oracle = true;

  static int dimension() { return 3; }
  static double loss(int truth, int y) { return std::abs(truth - y); }
  static void add_features(const Input& x, int y, FeatureSink out) {
    out.add(0, x.row(y).transpose());
  }

  static int predict(Weights w, const Input& x) {
    return std::ranges::max(std::views::iota(0, 4), {}, [&](int y) { return x.row(y).dot(w); });
  }
  static int most_violated(Weights w, const Input& x, int truth) {
    return std::ranges::max(std::views::iota(0, 4), {},
                            [&](int y) { return loss(truth, y) + x.row(y).dot(w); });
  }
};

/// The same with the `value` hook, so that the solver keeps outputs in place of features, and with
/// a likelihood.
struct ValuedChoice : Choice {
  struct Oracle {
    std::array<double, 4> values{};

    int bind(Weights w, const Input& x, int truth) {
      for (int y = 0; y < 4; ++y) {
        values[y] = loss(truth, y) + x.row(y).dot(w);
      }
      return 1;
    }
    double decode(int /*level*/, int& y) const {
      y = static_cast<int>(std::ranges::max_element(values) - values.begin());
      return 0;
    }
    [[nodiscard]] double value(int y) const { return values[y]; }
  };

  static Oracle make_oracle() { return {}; }

  static double log_partition(Weights w, const Input& x, FeatureSink expected) {
    Eigen::Vector4d factors;
    for (int y = 0; y < 4; ++y) {
      factors[y] = std::exp(x.row(y).dot(w));
    }
    for (int y = 0; y < 4; ++y) {
      add_features(x, y, expected.scaled(factors[y] / factors.sum()));
    }
    return std::log(factors.sum());
  }
};

/// The same with a coarse level, which holds the even rows, and a local search.
struct ClimbedChoice : Choice {
  struct Oracle : ValuedChoice::Oracle {
    int bind(Weights w, const Input& x, int truth) {
      return 1 + ValuedChoice::Oracle::bind(w, x, truth);
    }
    double decode(int level, int& y) const {
      if (level == 1) {
        return ValuedChoice::Oracle::decode(level, y);
      }
      y = values[2] > values[0] ? 2 : 0;
      return unknown_excess;
    }
    void improve(int& y) const { y = values[(y + 1) % 4] > values[y] ? (y + 1) % 4 : y; }
  };

  static Oracle make_oracle() { return {}; }
};

/// The truth follows the weights (2, -2, 1), except with probability `noise`.
inline std::vector<ExampleOf<Choice>> make_choices(int count, double noise = 0.2,
                                                   std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<ExampleOf<Choice>> examples(count);
  for (auto& [x, truth, weight] : examples) {
    x = Choice::Input::NullaryExpr([&] { return random.normal(); });
    truth = random.uniform() < noise ? random.below(4)
                                     : Choice::predict(std::vector<double>{2, -2, 1}, x);
    weight = random.uniform(0.5, 2);
  }
  return examples;
}

inline double choice_objective(Examples<Choice> examples, double lambda, const Eigen::Vector3d& w) {
  double hinges = 0;
  for (const auto& [x, truth, weight] : examples) {
    const Eigen::Array4d losses = (Eigen::Array4d(0, 1, 2, 3) - truth).abs();
    hinges += weight * ((x * w).array() + losses - x.row(truth).dot(w)).maxCoeff();
  }
  return lambda / 2 * w.squaredNorm() + hinges / examples.size();
}

/// The least value of a convex function between the limits that a sign sets, by golden section.
inline double least_value(Sign sign, const auto& function) {
  constexpr double shrink = 0.6180339887498949;
  double outer = sign == Sign::nonnegative ? 0 : -20;
  double far = sign == Sign::nonpositive ? 0 : 20;
  double inner = outer + shrink * (far - outer);
  double best = function(inner);
  for (int step = 0; step < 42; ++step) {
    const double probe = outer + shrink * (inner - outer);
    if (const double value = function(probe); value < best) {
      far = std::exchange(inner, probe);
      best = value;
    } else {
      outer = std::exchange(far, probe);
    }
  }
  return best;
}

inline double choice_optimum(Examples<Choice> examples, double lambda,
                             std::vector<Sign> signs = {}) {
  signs.resize(3, Sign::any);
  return least_value(signs[0], [&](double first) {
    return least_value(signs[1], [&](double second) {
      return least_value(signs[2], [&](double third) {
        return choice_objective(examples, lambda, {first, second, third});
      });
    });
  });
}

/// Paths, on which every level decodes exactly.
struct PathData {
  GraphCrf<> crf{{.labels = 3, .node_features = 3, .shared_features = 1, .edge_types = 2}};
  std::vector<GraphExample> examples;

  explicit PathData(int count = 12,
                    GraphShape shape = {.nodes = 12, .path = true, .void_share = 0.1}) {
    Random random(5);
    for (int index = 0; index < count; ++index) {
      examples.push_back(random_graph_example(random, crf.layout().options(), shape));
    }
  }
};

}  // namespace hades::test
