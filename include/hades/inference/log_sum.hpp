// The sum-product message, in energies so that it is finite at any score:
// out(b) = -log sum over a of exp(-in(a) - weight * table(a, b)).
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/inference/min_sum.hpp>
#include <hades/inference/rows.hpp>

namespace hades::detail {

class LogSum {
 public:
  /// What a row of alternatives costs.
  static auto total(const auto& energies) {
    const auto least = least_of(energies);
    return std::isinf(least) ? least : least - std::log((least - energies).exp().sum());
  }

  /// Sets `out` to the message minus `total`, which is that of `in` and finite.
  template <class Scalar, int Width>
  void convolve(const Rows<Scalar, Width>& rows, auto& in, int labels, Scalar weight,
                TableView<Scalar> table, Scalar total, auto& out) {
    in -= total;
    const int width = static_cast<int>(std::max(in.size(), out.size()));
    const double cap = std::min<double>(table.cap, width);
    if (!table.is_dense() && weight * cap < safe_exponent) {
      truncated_linear(in, width, weight, cap, out);
      return;
    }
    // The max-product message is the largest term of each sum, by which the others are scaled.
    MinSum::convolve(rows, in, labels, weight, table, Scalar{0}, out);
    auto sum = rows.temporary(Temporary::sum, out.size());
    auto exponents = rows.temporary(Temporary::spread, out.size());
    sum.setZero();
    for (int label = 0; label < labels; ++label) {
      if (in[label] < forbidden<Scalar>) {
        exponents.setConstant(in[label]);
        rows.add_table_row(exponents, weight, table, label);
        sum += (out.min(largest_finite<Scalar>) - exponents).exp();
      }
    }
    out -= sum.max(Scalar{1}).log();
  }

 private:
  /// exp(-x) is a normal double, with digits to spare, for x below this.
  static constexpr double safe_exponent = 650;

  /// In probabilities p, with r = exp(-slope), each side of b gives its geometric sum of p, in
  /// which the labels at `reach` or further are then recharged at r^cap. Every result is at least
  /// r^cap, so neither the subtraction nor an underflow of p loses anything.
  void truncated_linear(const auto& in, int width, double slope, double cap, auto& out) {
    const int reach = std::max(static_cast<int>(std::ceil(cap)), 1);
    const double step = std::exp(-slope);
    const double floor = std::exp(-slope * cap);
    const double at_reach = std::exp(-slope * reach);
    probabilities_.assign(width, 0);
    view(probabilities_).head(in.size()) = (-in.template cast<double>()).exp();
    sums_ = probabilities_;
    for (const bool upward : {true, false}) {
      const auto at = [&](int index) { return upward ? index : width - 1 - index; };
      double geometric = 0;
      double plain = 0;
      for (int index = 0; index < width; ++index) {
        sums_[at(index)] += geometric *= step;
        geometric += probabilities_[at(index)];
        plain += probabilities_[at(index)];
        if (index + reach < width) {
          sums_[at(index + reach)] += floor * plain - at_reach * geometric;
        }
      }
    }
    using Scalar = typename std::remove_reference_t<decltype(out)>::Scalar;
    out = -view(sums_).head(out.size()).array().max(floor).log().template cast<Scalar>();
  }

  std::vector<double> probabilities_;
  std::vector<double> sums_;
};

}  // namespace hades::detail
