// The sum-product message, in energies so that it is finite at any score:
// out(b) = -log sum over a of exp(-in(a) - weight * table(a, b)).
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/inference/detail/messages/exponential.hpp>
#include <hades/inference/detail/messages/factor_cache.hpp>
#include <hades/inference/detail/messages/min_sum.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/sweep_graph.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class LogSum {
 public:
  /// Call it before the messages of another model.
  void forget_tables() { cache_.clear(); }

  /// What a row of alternatives costs.
  static Scalar total(const auto& energies) {
    const Scalar least = least_of(energies);
    return std::isinf(least) ? least : least - std::log(exp_or_zero(least - energies).sum());
  }

  /// Returns the total of `in` and, if that is finite, sets `out` to the message minus it.
  template <int Width>
  Scalar send(const Rows<Scalar, Width>& rows, auto& in, int labels, const Arc<Scalar>& arc,
              TableView<Scalar> table, auto& out) {
    const Scalar least = least_of(in);
    if (least == forbidden<Scalar>) {
      return least;
    }
    auto shares = rows.temporary(Temporary::sum, in.size());
    shares = exp_or_zero(least - in);
    const Scalar sum = shares.sum();
    shares *= 1 / sum;
    const Scalar total = least - std::log(sum);

    const int width = static_cast<int>(std::max(in.size(), out.size()));
    const Scalar cap = std::min(table.cap, static_cast<Scalar>(width));
    if (table.is_dense()) {
      const Factors& factors =
          cache_.find(arc.table, table, labels, rows.labels(arc.neighbour), arc.weight);
      if (factors.weight == arc.weight && cannot_underflow(factors, in, least)) {
        multiply(rows, shares, labels, factors, out);
        return total;
      }
    } else if (cap <= 1 && in.size() == out.size() && arc.weight * cap < safe_exponent<Scalar>) {
      const Scalar floor = std::exp(-arc.weight * cap);
      out = -(floor + (1 - floor) * shares).log();
      return total;
    } else if (arc.weight * cap < safe_exponent<double>) {
      truncated_linear(in - total, width, arc.weight, cap, out);
      return total;
    }
    in -= total;
    in_energies(rows, in, labels, arc.weight, table, out);
    return total;
  }

 private:
  using Factors = typename FactorCache<Scalar>::Factors;

  /// Without forbidden entries each sum has a term of at least exp(-range), which outweighs what
  /// was dropped. With them, any allowed label of `in` may be all that a sum has.
  static bool cannot_underflow(const Factors& factors, const auto& in, Scalar least) {
    Scalar spread = 0;
    for (int label = 0; factors.forbids && label < in.size(); ++label) {
      spread = in[label] < forbidden<Scalar> ? std::max(spread, in[label] - least) : spread;
    }
    return factors.range + spread < safe_exponent<Scalar>;
  }

  void multiply(const auto& rows, const auto& shares, int labels, const Factors& factors,
                auto& out) const {
    const Eigen::Index width = out.size();
    const Scalar* const values = cache_.values(factors);
    out = shares[0] * rows.at(values, width);
    for (int label = 1; label < labels; ++label) {
      out += shares[label] * rows.at(values + label * width, width);
    }
    out = factors.lowest - out.log();
  }

  /// The max-product message is the largest term of each sum, by which the others are scaled.
  template <int Width>
  static void in_energies(const Rows<Scalar, Width>& rows, const auto& in, int labels,
                          Scalar weight, TableView<Scalar> table, auto& out) {
    MinSum::convolve(rows, in, labels, weight, table, Scalar{0}, out);
    auto sum = rows.temporary(Temporary::sum, out.size());
    auto exponents = rows.temporary(Temporary::spread, out.size());
    sum.setZero();
    for (int label = 0; label < labels; ++label) {
      if (in[label] < forbidden<Scalar>) {
        exponents.setConstant(in[label]);
        rows.add_table_row(exponents, weight, table, label);
        sum += exp_or_zero(out.min(largest_finite<Scalar>) - exponents);
      }
    }
    out -= sum.max(Scalar{1}).log();
  }

  /// In probabilities p, with r = exp(-slope), each side of b gives its geometric sum of p, in
  /// which the labels at `reach` or further are then recharged at r^cap. Every result is at least
  /// r^cap, so neither the subtraction nor an underflow of p loses anything.
  void truncated_linear(const auto& in, int width, double slope, double cap, auto& out) {
    const int reach = std::max(static_cast<int>(std::ceil(cap)), 1);
    const double step = std::exp(-slope);
    const double floor = std::exp(-slope * cap);
    const double at_reach = std::exp(-slope * reach);
    probabilities_.assign(width, 0);
    view(probabilities_).head(in.size()) = exp_or_zero(-in.template cast<double>());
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
    out = -view(sums_).head(out.size()).array().max(floor).log().template cast<Scalar>();
  }

  FactorCache<Scalar> cache_;
  std::vector<double> probabilities_;
  std::vector<double> sums_;
};

}  // namespace hades::detail
