// A linear classifier that is trained for F1 (Joachims, 2005). F1 is no sum over the items, so the
// whole data set is one example, and its output labels every item.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>

namespace gallery {

/// 1 for each item that is positive, and 0 for the others.
using Marks = std::vector<std::uint8_t>;

inline double f1_score(int hits, int false_alarms, int positives) {
  return positives + false_alarms == 0 ? 1 : 2.0 * hits / (hits + false_alarms + positives);
}

/// The features are the sum of the marked items' columns, over the number of items.
struct F1Classifier {
  using Input = Eigen::MatrixXd;  ///< An item a column.
  using Output = Marks;
  static constexpr bool exact_oracle = true;
  int width = 0;

  [[nodiscard]] int dimension() const { return width; }

  static double loss(const Marks& truth, const Marks& y) {
    int hits = 0;
    int false_alarms = 0;
    int positives = 0;
    for (std::size_t item = 0; item < y.size(); ++item) {
      positives += truth[item];
      (truth[item] == 1 ? hits : false_alarms) += y[item];
    }
    return 1 - f1_score(hits, false_alarms, positives);
  }

  static void add_features(const Input& x, const Marks& y, hades::FeatureSink out) {
    Eigen::VectorXd sum = Eigen::VectorXd::Zero(x.rows());
    for (int item = 0; item < x.cols(); ++item) {
      if (y[item] == 1) {
        sum += x.col(item);
      }
    }
    out.add(0, sum / x.cols());
  }

  static Marks predict(hades::Weights w, const Input& x) {
    Marks y(x.cols());
    for (int item = 0; item < x.cols(); ++item) {
      y[item] = w.dot(x.col(item)) > 0 ? 1 : 0;
    }
    return y;
  }

  /// The loss depends only on how many positives and negatives are marked, and for each pair of
  /// counts the best choice is the items of the highest scores.
  static Marks most_violated(hades::Weights w, const Input& x, const Marks& truth) {
    const Ranking positives(w, x, truth, 1);
    const Ranking negatives(w, x, truth, 0);
    double best = -std::numeric_limits<double>::infinity();
    std::pair<int, int> best_counts;
    for (int hits = 0; hits <= positives.size(); ++hits) {
      for (int false_alarms = 0; false_alarms <= negatives.size(); ++false_alarms) {
        const double value = 1 - f1_score(hits, false_alarms, positives.size()) +
                             positives.sums[hits] + negatives.sums[false_alarms];
        if (value > best) {
          best = value;
          best_counts = {hits, false_alarms};
        }
      }
    }
    Marks y(truth.size());
    positives.mark_first(best_counts.first, y);
    negatives.mark_first(best_counts.second, y);
    return y;
  }

 private:
  /// The items of one true class, by falling score.
  struct Ranking {
    std::vector<std::pair<double, int>> items;
    std::vector<double> sums{0};  ///< Entry k is the score of marking the first k.

    Ranking(hades::Weights w, const Input& x, const Marks& truth, std::uint8_t mark) {
      for (int item = 0; item < x.cols(); ++item) {
        if (truth[item] == mark) {
          items.emplace_back(w.dot(x.col(item)) / x.cols(), item);
        }
      }
      std::ranges::sort(items, std::greater{});
      for (const auto& [score, item] : items) {
        sums.push_back(sums.back() + score);
      }
    }

    [[nodiscard]] int size() const { return static_cast<int>(items.size()); }

    void mark_first(int count, Marks& y) const {
      for (int rank = 0; rank < count; ++rank) {
        y[items[rank].second] = 1;
      }
    }
  };
};

/// Items of normal noise, a fifth of which are positive and shifted. The last feature is constant.
inline hades::ExampleOf<F1Classifier> make_marked_items(int count, int width, std::uint64_t seed) {
  constexpr double positive_share = 0.2;
  constexpr double shift = 0.2;
  hades::Random random(seed);
  hades::ExampleOf<F1Classifier> example{Eigen::MatrixXd::Ones(width, count), Marks(count)};
  for (int item = 0; item < count; ++item) {
    example.truth[item] = random.uniform() < positive_share ? 1 : 0;
    for (int feature = 0; feature + 1 < width; ++feature) {
      example.input(feature, item) = random.normal() + shift * example.truth[item];
    }
  }
  return example;
}

}  // namespace gallery
