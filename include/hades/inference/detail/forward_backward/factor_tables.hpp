// Square tables of pair scores, in the forms that sum-product on probabilities reads and writes.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>

#include <hades/core/detail/label_panel.hpp>
#include <hades/core/matrix.hpp>
#include <hades/graph/pair_tables.hpp>
#include <hades/inference/detail/messages/exponential.hpp>

namespace hades::detail {

/// A padded row of at least a cache line, so that every row of a matrix starts on one.
[[nodiscard]] constexpr int aligned_width(int labels) {
  constexpr int doubles_per_line = 8;
  return std::max(padded_width(labels), doubles_per_line);
}

/// A row of `aligned_width(labels)` values.
template <std::floating_point Scalar>
using PaddedRow = Eigen::Map<Eigen::ArrayX<Scalar>, Eigen::Aligned64>;

template <std::floating_point Scalar>
[[nodiscard]] PaddedRow<Scalar> padded_row(Matrix<Scalar>& rows, int index) {
  return {&rows(index, 0), rows.columns()};
}

/// Each matrix has a padded row per label.
template <std::floating_point Scalar>
struct FactorTable {
  Matrix<Scalar> scores;      ///< [label of from][label of to]
  Matrix<Scalar> factors;     ///< exp(scores - highest), padded with ones.
  Matrix<Scalar> transposed;  ///< The same for [label of to][label of from].
  Matrix<Scalar> counts;      ///< Pair probabilities, summed over links and graphs.
  Scalar highest = 0;
  Scalar range = 0;  ///< The highest score less the lowest.

  /// Takes finite scores, and sets the counts to zero.
  void assign(int labels, std::invocable<int, int> auto&& score_of) {
    scores.assign(labels, aligned_width(labels));
    for (int from = 0; from < labels; ++from) {
      for (int to = 0; to < labels; ++to) {
        scores(from, to) = score_of(from, to);
      }
    }
    exponentiate();
  }

  /// The same for a table of labels x labels scores.
  void assign(int labels, const Scalar* table) {
    assign(labels, [&](int from, int to) { return table[from * labels + to]; });
  }

 private:
  void exponentiate() {
    const int labels = scores.rows();
    highest = scores.view().leftCols(labels).maxCoeff();
    range = highest - scores.view().leftCols(labels).minCoeff();
    counts.assign(labels, scores.columns());
    factors.resize(labels, scores.columns());
    transposed.assign(labels, scores.columns(), 1);
    for (int from = 0; from < labels; ++from) {
      padded_row(factors, from) = exp_or_zero(padded_row(scores, from) - highest);
      factors.row(from).tail(scores.columns() - labels).setOnes();
      for (int to = 0; to < labels; ++to) {
        transposed(to, from) = factors(from, to);
      }
    }
  }
};

/// out = sum over i < count of factors[i * stride] * rows[i], for consecutive padded rows.
template <std::floating_point Scalar>
[[gnu::always_inline]] inline void combine_rows(const Scalar* factors, int stride,
                                                const Scalar* rows, int count,
                                                PaddedRow<Scalar> out) {
  const std::ptrdiff_t width = out.size();
  for_each_panel(static_cast<int>(width), [&](auto sum, int first) {
    sum.clear();
    for (std::ptrdiff_t index = 0; index < count; ++index) {
      sum.add(rows + index * width + first, factors[index * stride]);
    }
    sum.store(out.data() + first);
  });
}

}  // namespace hades::detail
