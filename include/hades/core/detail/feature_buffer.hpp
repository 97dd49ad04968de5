// The buffer in which a learner collects what a problem writes to a FeatureSink.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/feature_sink.hpp>

namespace hades::detail {

/// Sums features in time that depends on how many are written, never on the dimension.
class FeatureBuffer {
 public:
  explicit FeatureBuffer(int dimension) : dimension_(dimension) {}

  /// The storage is made on first use, so an idle thread's buffer takes no memory.
  [[nodiscard]] FeatureSink sink() {
    footprint_.dense.resize(dimension_);
    return {footprint_.dense.data(), dimension_, footprint_};
  }

  /// A sink for a sum that only `take` will read. In a large dimension it lists single entries,
  /// which spares a cache miss for each, and the memory of a weight vector. Take the sum before
  /// changing from one kind of sink to the other.
  [[nodiscard]] FeatureSink compact_sink() {
    constexpr int cached_dimension = 1 << 16;
    return dimension_ <= cached_dimension ? sink() : FeatureSink(nullptr, dimension_, footprint_);
  }

  [[nodiscard]] int dimension() const { return dimension_; }

  /// The sum so far, over the whole dimension.
  [[nodiscard]] const double* data() const { return footprint_.dense.data(); }

  /// Moves the sum into `vector` and leaves the buffer at zero.
  void take(SparseVector& vector) {
    vector.clear();
    join_runs(vector.runs);
    if (!footprint_.listed.empty()) {
      add_listed_to(vector.runs);
    }
    take_runs(vector);
    if (footprint_.listed.empty()) {
      take_singles(vector);
    } else {
      take_listed(vector);
    }
    footprint_.singles.clear();
    footprint_.listed.clear();
  }

  /// As `take`, for a vector that will be read many times. If its single entries fill a third of
  /// the dimension it becomes one run, which takes about as much memory and needs no indices.
  void take_for_keeping(SparseVector& vector) {
    take(vector);
    if (3 * std::ssize(vector.singles) > dimension_) {
      sink().add(vector);
      footprint_.runs.push_back({0, dimension_});
      take(vector);
    }
  }

 private:
  void join_runs(std::vector<Run>& joined) {
    std::ranges::sort(footprint_.runs, {}, &Run::start);
    for (const Run run : footprint_.runs) {
      if (joined.empty() || run.start > joined.back().end()) {
        joined.push_back(run);
      } else {
        joined.back().length = std::max(joined.back().end(), run.end()) - joined.back().start;
      }
    }
    footprint_.runs.clear();
  }

  /// Moves the value of each listed entry that lies in a run into that run.
  void add_listed_to(std::span<const Run> runs) {
    for (std::size_t entry = 0; !runs.empty() && entry < footprint_.listed.size(); ++entry) {
      const int index = footprint_.singles[entry];
      if (index < runs.back().end() &&
          std::ranges::upper_bound(runs, index, {}, &Run::end)->start <= index) {
        footprint_.dense[index] += std::exchange(footprint_.listed[entry], 0);
      }
    }
  }

  void take_runs(SparseVector& vector) {
    for (const Run run : vector.runs) {
      const auto first = footprint_.dense.begin() + run.start;
      vector.values.insert(vector.values.end(), first, first + run.length);
      std::fill_n(first, run.length, 0.0);
    }
  }

  /// An index that was already taken reads as zero, so skipping zeros also skips repeats.
  void take_singles(SparseVector& vector) {
    const std::size_t run_values = vector.values.size();
    vector.values.resize(run_values + footprint_.singles.size());
    double* values = vector.values.data() + run_values;
    std::size_t kept = 0;
    for (const int index : footprint_.singles) {
      const double value = footprint_.dense[index];
      footprint_.dense[index] = 0;
      values[kept] = value;
      footprint_.singles[kept] = index;
      kept += value != 0 ? 1 : 0;
    }
    vector.values.resize(run_values + kept);
    vector.singles.assign(footprint_.singles.data(), footprint_.singles.data() + kept);
  }

  /// Repeats meet in a hash table that is just large enough, and so stays in the cache.
  void take_listed(SparseVector& vector) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // Times 2^64; it scatters indices.
    const std::size_t count = footprint_.listed.size();
    // A collision costs more than clearing several slots, until the table outgrows the cache.
    const int bits = static_cast<int>(std::bit_width(count)) + (count < 2048 ? 3 : 1);
    slots_.assign(std::size_t{1} << bits, -1);
    const std::size_t mask = slots_.size() - 1;
    int* const indices = footprint_.singles.data();
    double* const values = footprint_.listed.data();
    int kept = 0;
    for (std::size_t entry = 0; entry < count; ++entry) {
      const int index = indices[entry];
      const double value = values[entry];
      if (value == 0) {
        continue;
      }
      std::size_t slot = index * golden_ratio >> (64 - bits);
      while (slots_[slot] >= 0 && indices[slots_[slot]] != index) {
        slot = (slot + 1) & mask;
      }
      if (slots_[slot] >= 0) {
        values[slots_[slot]] += value;
      } else {
        slots_[slot] = kept;
        indices[kept] = index;
        values[kept++] = value;
      }
    }
    vector.singles.assign(indices, indices + kept);
    vector.values.insert(vector.values.end(), values, values + kept);
  }

  int dimension_;
  Footprint footprint_;
  std::vector<int> slots_;  ///< Places among the kept entries, or -1.
};

}  // namespace hades::detail
