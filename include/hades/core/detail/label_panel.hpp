// One number per label, held in vector registers although the label count is known only at run
// time.
#pragma once

#include <algorithm>

#include <hades/core/detail/eigen.hpp>

namespace hades::detail {

/// The values of `size` consecutive labels, as the first Head and the last Tail of them. The two
/// overlap unless size = Head + Tail, so rows of weights need no padding and no scalar remainder.
template <int Head, int Tail>
class LabelPanel {
 public:
  explicit LabelPanel(int size) : tail_start_(size - Tail) {}

  [[gnu::always_inline]] void clear() {
    head_.setZero();
    tail_.setZero();
  }

  [[gnu::always_inline]] void load(const double* row, double shift = -0.0) {
    head_ = head_of(row) + shift;
    tail_ = tail_of(row) + shift;
  }

  /// this += factor * row
  [[gnu::always_inline]] void add(const double* row, double factor = 1) {
    head_ += factor * head_of(row);
    tail_ += factor * tail_of(row);
  }

  /// this = max(this, row + shift)
  [[gnu::always_inline]] void raise_to(const double* row, double shift) {
    head_ = head_.max(head_of(row) + shift);
    tail_ = tail_.max(tail_of(row) + shift);
  }

  [[gnu::always_inline]] void store(double* row) const {
    Eigen::Map<Lanes<Head>>{row} = head_;
    Eigen::Map<Lanes<Tail>>{row + tail_start_} = tail_;
  }

 private:
  template <int Count>
  using Lanes = Eigen::Array<double, Count, 1>;

  static auto head_of(const double* row) { return Eigen::Map<const Lanes<Head>>(row); }
  auto tail_of(const double* row) const { return Eigen::Map<const Lanes<Tail>>(row + tail_start_); }

  Lanes<Head> head_;
  Lanes<Tail> tail_;
  int tail_start_;
};

/// Covers the labels [0, labels) with panels, and calls action(panel, its first label) for each.
/// A call would cost as much as a short row does. Flatten the caller, or at -O2 the action stays a
/// call and its panel in memory, which takes twice as long.
[[gnu::flatten, gnu::always_inline]] inline void for_each_panel(int labels, auto&& action) {
  constexpr int widest = 32;
  for (int first = 0; first < labels; first += widest) {
    const int size = std::min(widest, labels - first);
    if (size > 24) {
      action(LabelPanel<24, 8>(size), first);
    } else if (size > 16) {
      action(LabelPanel<16, 8>(size), first);
    } else if (size > 8) {
      action(LabelPanel<8, 8>(size), first);
    } else if (size > 4) {
      action(LabelPanel<4, 4>(size), first);
    } else if (size > 1) {
      action(LabelPanel<2, 2>(size), first);
    } else {
      action(LabelPanel<1, 1>(size), first);
    }
  }
}

}  // namespace hades::detail
