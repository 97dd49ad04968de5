// Counts of (true label, predicted label), and the scores that follow from them.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/workflow/tallies.hpp>

namespace hades {

/// A score whose denominator is zero is 0.
class ConfusionMatrix {
 public:
  explicit ConfusionMatrix(int labels = 0) : counts_(labels, labels) {}

  void add(int truth, int predicted, std::int64_t count = 1) { counts_(truth, predicted) += count; }

  ConfusionMatrix& operator+=(const ConfusionMatrix& other) {
    counts_.view() += other.counts_.view();
    return *this;
  }

  [[nodiscard]] int labels() const { return counts_.rows(); }
  [[nodiscard]] std::int64_t count(int truth, int predicted) const {
    return counts_(truth, predicted);
  }
  [[nodiscard]] std::int64_t total() const { return counts_.view().sum(); }
  [[nodiscard]] std::int64_t true_count(int label) const { return counts_.row(label).sum(); }
  [[nodiscard]] std::int64_t predicted_count(int label) const {
    return counts_.view().col(label).sum();
  }

  /// The tallies have no names.
  [[nodiscard]] Tally tally(int label) const {
    return {.true_count = true_count(label),
            .predicted_count = predicted_count(label),
            .hits = count(label, label)};
  }
  [[nodiscard]] Tallies tallies() const {
    std::vector<Tally> rows;
    for (int label = 0; label < labels(); ++label) {
      rows.push_back(tally(label));
    }
    return Tallies(std::move(rows));
  }

  [[nodiscard]] double accuracy() const { return tallies().total().recall(); }
  [[nodiscard]] double recall(int label) const { return tally(label).recall(); }
  [[nodiscard]] double intersection_over_union(int label) const {
    return tally(label).intersection_over_union();
  }

  [[nodiscard]] double class_average_accuracy() const { return tallies().mean(&Tally::recall); }
  [[nodiscard]] double mean_intersection_over_union() const {
    return tallies().mean(&Tally::intersection_over_union);
  }

 private:
  Matrix<std::int64_t> counts_;
};

}  // namespace hades
