// Counts of (true label, predicted label), and the scores that follow from them.
#pragma once

#include <cstdint>

#include <hades/core/matrix.hpp>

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

  [[nodiscard]] double accuracy() const { return ratio(counts_.view().trace(), total()); }
  [[nodiscard]] double recall(int label) const { return ratio(hits(label), true_count(label)); }
  [[nodiscard]] double intersection_over_union(int label) const {
    return ratio(hits(label), true_count(label) + predicted_count(label) - hits(label));
  }

  [[nodiscard]] double class_average_accuracy() const {
    return mean_over_true_labels(&ConfusionMatrix::recall);
  }
  [[nodiscard]] double mean_intersection_over_union() const {
    return mean_over_true_labels(&ConfusionMatrix::intersection_over_union);
  }

 private:
  static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

  [[nodiscard]] std::int64_t hits(int label) const { return counts_(label, label); }

  [[nodiscard]] double mean_over_true_labels(double (ConfusionMatrix::*score)(int) const) const {
    double sum = 0;
    int present = 0;
    for (int label = 0; label < labels(); ++label) {
      if (true_count(label) > 0) {
        sum += (this->*score)(label);
        ++present;
      }
    }
    return ratio(sum, present);
  }

  Matrix<std::int64_t> counts_;
};

}  // namespace hades
