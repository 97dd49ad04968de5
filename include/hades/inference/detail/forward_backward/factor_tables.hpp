// Square tables of pair scores, in the forms that sum-product on probabilities reads and writes.
#pragma once

#include <cmath>
#include <concepts>

#include <hades/core/matrix.hpp>
#include <hades/inference/detail/messages/exponential.hpp>

namespace hades::detail {

/// Rows of labels are padded to whole cache lines.
inline constexpr int label_lanes = 8;
using PaddedRow = Eigen::Map<Eigen::ArrayXd, Eigen::Aligned64>;

[[nodiscard]] inline int aligned_width(int labels) {
  return (labels + label_lanes - 1) / label_lanes * label_lanes;
}

[[nodiscard]] inline PaddedRow padded_row(Matrix<double>& rows, int index) {
  return {&rows(index, 0), rows.columns()};
}

/// Each matrix has a padded row per label.
struct FactorTable {
  Matrix<double> scores;      ///< [label of from][label of to]
  Matrix<double> factors;     ///< exp(scores - highest), padded with ones.
  Matrix<double> transposed;  ///< The same for [label of to][label of from].
  Matrix<double> counts;      ///< Pair probabilities, summed over links and graphs.
  double highest = 0;
  double range = 0;  ///< The highest score less the lowest.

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
[[gnu::flatten]] inline void combine_rows(const double* factors, int stride, const double* rows,
                                          int count, PaddedRow out) {
  const Eigen::Index width = out.size();
  const auto combine = [&]<int Lanes>(Eigen::Index first) {
    using Block = Eigen::Array<double, Lanes, 1>;
    Block sum = Block::Zero();
    for (Eigen::Index index = 0; index < count; ++index) {
      sum += factors[index * stride] * Block::Map(rows + index * width + first);
    }
    out.segment<Lanes>(first) = sum;
    return Lanes;
  };
  for (Eigen::Index first = 0; first < width;) {
    const Eigen::Index left = width - first;
    if (left >= 32) {
      first += combine.template operator()<32>(first);
    } else if (left == 24) {
      first += combine.template operator()<24>(first);
    } else {
      first += combine.template operator()<label_lanes>(first);
    }
  }
}

}  // namespace hades::detail
