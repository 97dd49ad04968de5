// The max-product message, in energies: out(b) = min over a of in(a) + weight * table(a, b).
#pragma once

#include <algorithm>

#include <hades/graph/pair_tables.hpp>
#include <hades/inference/rows.hpp>

namespace hades::detail {

struct MinSum {
  /// What a row of alternatives costs.
  static auto total(const auto& energies) { return energies.minCoeff(); }

  /// `in` has `labels` real entries and total 0.
  template <class Scalar, int Width>
  static void convolve(const Rows<Scalar, Width>& rows, const auto& in, int labels, Scalar weight,
                       TableView<Scalar> table, auto& out) {
    if (table.is_dense()) {
      dense(rows, in, labels, weight, table, out);
    } else if (table.cap <= 1 && in.size() == out.size()) {
      out = in.min(weight * table.cap);
    } else {
      truncated_linear(rows, in, weight, table.cap, out);
    }
  }

 private:
  template <class Scalar, int Width>
  static void dense(const Rows<Scalar, Width>& rows, const auto& in, int labels, Scalar weight,
                    TableView<Scalar> table, auto& out) {
    const Eigen::Index width = out.size();
    const Scalar* row = table.values;
    out = in[0] + weight * rows.at(row, width);
    for (int label = 1; label < labels; ++label) {
      row += width;
      out = out.min(in[label] + weight * rows.at(row, width));
    }
  }

  /// The lower envelope of cones. A short reach is covered by shifts of 1, 2, 4, ... labels, each
  /// a few vector operations; a long one by a scan in each direction.
  template <class Scalar, int Width>
  static void truncated_linear(const Rows<Scalar, Width>& rows, const auto& in, Scalar slope,
                               Scalar cap, auto& out) {
    const Eigen::Index width = std::max(in.size(), out.size());
    Scalar* envelope = rows.guarded();
    if constexpr (Width == Eigen::Dynamic) {
      std::fill(envelope + in.size(), envelope + width + rows.margin, forbidden<Scalar>);
    }
    rows.at(envelope, in.size()) = in;
    const Scalar reach = std::min(cap, static_cast<Scalar>(width));
    if (reach <= 2 * rows.margin) {
      auto spread = rows.temporary(Temporary::spread, width);
      for (int shift = 1; static_cast<Scalar>(shift) < reach; shift *= 2) {
        spread = rows.at(envelope - shift, width).min(rows.at(envelope + shift, width));
        rows.at(envelope, width) =
            rows.at(envelope, width).min(spread + slope * static_cast<Scalar>(shift));
      }
    } else {
      for (Eigen::Index label = 1; label < width; ++label) {
        envelope[label] = std::min(envelope[label], envelope[label - 1] + slope);
      }
      for (Eigen::Index label = width - 1; label > 0; --label) {
        envelope[label - 1] = std::min(envelope[label - 1], envelope[label] + slope);
      }
    }
    out = rows.at(envelope, out.size()).min(slope * cap);
  }
};

}  // namespace hades::detail
