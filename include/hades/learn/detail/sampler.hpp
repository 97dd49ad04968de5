// The order in which a learner visits its examples.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <hades/core/archive.hpp>
#include <hades/core/error.hpp>
#include <hades/core/random.hpp>
#include <hades/learn/detail/option_checks.hpp>
#include <hades/learn/options.hpp>

namespace hades::detail {

/// Deals out rounds of `fraction` times the examples, and each round in batches.
class Sampler {
 public:
  Sampler(int count, Sampling sampling, double fraction, std::uint64_t seed)
      : sampling_(sampling), random_(seed), order_(count), in_batch_(count) {
    round_size_ = std::max(1, static_cast<int>(std::lround(fraction * count)));
    std::iota(order_.begin(), order_.end(), 0);
  }

  [[nodiscard]] bool round_is_over() const { return position_ == round_.size(); }

  /// `gaps` holds each example's last block gap. Until the first pass is over it is not read.
  void start_round(std::span<const double> gaps = {}) {
    round_.clear();
    position_ = 0;
    if (sampling_ == Sampling::uniform) {
      std::generate_n(std::back_inserter(round_), round_size_,
                      [&] { return random_.below(count()); });
    } else if (sampling_ == Sampling::by_gap && dealt_ >= count() && !gaps.empty()) {
      draw_by_gap(gaps);
    } else {
      draw_in_turn();
    }
  }

  /// The next examples of this round: at most `size`, none twice, and none past `max_passes`.
  std::span<const int> next_batch(int size,
                                  double max_passes = std::numeric_limits<double>::infinity()) {
    size = static_cast<int>(std::clamp<double>(visits_until(max_passes), 1, size));
    const std::size_t start = position_;
    const std::size_t end = std::min(round_.size(), start + size);
    while (position_ < end && in_batch_[round_[position_]] == 0) {
      in_batch_[round_[position_++]] = 1;
    }
    const auto batch = std::span(round_).subspan(start, position_ - start);
    for (const int example : batch) {
      in_batch_[example] = 0;
    }
    visits_ += std::ssize(batch);
    return batch;
  }

  [[nodiscard]] double passes() const { return static_cast<double>(visits_) / count(); }
  [[nodiscard]] bool has_reached(double passes) const { return visits_until(passes) <= 0; }
  [[nodiscard]] std::int64_t visits() const { return visits_; }

  double draw() { return random_.uniform(); }

  void visit_state(Archive& archive) {
    archive(random_, round_, position_);
    archive.elements(order_);
    archive.counter(visits_);
    archive.counter(dealt_);
    const auto is_example = [&](int example) { return example >= 0 && example < count(); };
    archive.check(position_ <= round_.size() && std::ranges::all_of(round_, is_example) &&
                      std::ranges::all_of(order_, is_example),
                  "the visiting order");
  }

 private:
  [[nodiscard]] double visits_until(double passes) const {
    return std::ceil(passes * count()) - visits_;
  }

  [[nodiscard]] int count() const { return static_cast<int>(order_.size()); }

  /// A round of a permuted order is a fresh sample; any other continues where the last one ended.
  void draw_in_turn() {
    if (sampling_ == Sampling::permuted || (sampling_ == Sampling::by_gap && dealt_ == 0)) {
      random_.shuffle(order_);
    }
    for (int drawn = 0; drawn < round_size_; ++drawn) {
      round_.push_back(order_[dealt_++ % count()]);
    }
  }

  /// Systematic sampling: every example comes as near to its expected number of visits as whole
  /// numbers allow. A share of the visits is spread evenly, since a gap of zero goes stale.
  void draw_by_gap(std::span<const double> gaps) {
    constexpr double even_share = 0.45;
    const double total = std::accumulate(gaps.begin(), gaps.end(), 0.0);
    const double per_gap = total > 0 ? (1 - even_share) * round_size_ / total : 0;
    const double per_example = (total > 0 ? even_share : 1) * round_size_ / count();
    double owed = random_.uniform();
    for (int example = 0; example < count(); ++example) {
      owed += per_example + per_gap * gaps[example];
      for (; owed >= 1 && std::ssize(round_) < round_size_; owed -= 1) {
        round_.push_back(example);
      }
    }
    round_.resize(round_size_, count() - 1);  // Rounding may have dealt too few.
    random_.shuffle(round_);
  }

  Sampling sampling_;
  Random random_;
  int round_size_ = 0;
  std::int64_t visits_ = 0;
  std::int64_t dealt_ = 0;
  std::vector<int> order_;
  std::vector<int> round_;
  std::size_t position_ = 0;
  std::vector<std::uint8_t> in_batch_;
};

}  // namespace hades::detail
