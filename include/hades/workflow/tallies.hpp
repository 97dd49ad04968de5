// Counts of true, predicted and right labels, and the scores that follow from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hades/model/dictionary.hpp>

namespace hades {

/// How often one label, or one kind of chunk, is true, predicted, and both. A score whose
/// denominator is zero is 0.
struct Tally {
  std::string name{};
  std::int64_t true_count = 0;
  std::int64_t predicted_count = 0;
  std::int64_t hits = 0;

  [[nodiscard]] double precision() const { return ratio(hits, predicted_count); }
  [[nodiscard]] double recall() const { return ratio(hits, true_count); }
  [[nodiscard]] double f1() const { return ratio(2 * hits, true_count + predicted_count); }
  [[nodiscard]] double intersection_over_union() const {
    return ratio(hits, true_count + predicted_count - hits);
  }

  static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
};

/// A tally per name. Unlike a confusion matrix it stays small however many labels there are.
class Tallies {
 public:
  explicit Tallies(const Dictionary& names = {}) {
    for (int label = 0; label < names.size(); ++label) {
      rows_.push_back({.name = std::string(names.name(label))});
    }
  }

  explicit Tallies(std::vector<Tally> rows) : rows_(std::move(rows)) {}

  void add(int truth, int predicted) {
    ++rows_[truth].true_count;
    ++rows_[predicted].predicted_count;
    rows_[truth].hits += truth == predicted ? 1 : 0;
  }

  /// Adds two sorted sets, whose members `row_of` sends to rows.
  template <class Member>
  void add_sets(const std::vector<Member>& truth, const std::vector<Member>& predicted,
                auto&& row_of) {
    for (const Member& member : truth) {
      ++rows_[row_of(member)].true_count;
    }
    for (const Member& member : predicted) {
      ++rows_[row_of(member)].predicted_count;
      rows_[row_of(member)].hits += std::ranges::binary_search(truth, member) ? 1 : 0;
    }
  }

  [[nodiscard]] std::span<const Tally> rows() const { return rows_; }

  [[nodiscard]] Tally total() const {
    Tally sum{.name = "all"};
    for (const Tally& row : rows_) {
      sum.true_count += row.true_count;
      sum.predicted_count += row.predicted_count;
      sum.hits += row.hits;
    }
    return sum;
  }

  /// The mean of a score, such as &Tally::recall, over the rows that are ever true.
  [[nodiscard]] double mean(double (Tally::*score)() const) const {
    double sum = 0;
    int present = 0;
    for (const Tally& row : rows_) {
      sum += (row.*score)();
      present += row.true_count > 0 ? 1 : 0;
    }
    return Tally::ratio(sum, present);
  }

 private:
  std::vector<Tally> rows_;
};

}  // namespace hades
