// The max-product message, in energies: out(b) = min over a of in(a) + weight * table(a, b).
#pragma once

#include <algorithm>

#include <hades/graph/pair_tables.hpp>
#include <hades/inference/rows.hpp>

namespace hades::detail {

struct MinSum {
  /// What a row of alternatives costs.
  static auto total(const auto& energies) { return least_of(energies); }

  /// Sets `out` to the message minus `total`, which is that of `in` but finite. Subtracting last
  /// lets the processor start on the table before it knows the total.
  template <class Scalar, int Width>
  static void convolve(const Rows<Scalar, Width>& rows, const auto& in, int labels, Scalar weight,
                       TableView<Scalar> table, Scalar total, auto& out) {
    if (table.is_dense()) {
      dense(rows, in, labels, weight, table, out);
      out -= total;
    } else if (table.cap <= 1 && in.size() == out.size()) {
      out = (in - total).min(weight * table.cap);
    } else {
      const Scalar* envelope = cone_envelope(rows, in, weight, table.cap, out.size());
      out = (rows.at(envelope, out.size()) - total).min(weight * table.cap);
    }
  }

 private:
  template <class Scalar, int Width>
  static void dense(const Rows<Scalar, Width>& rows, const auto& in, int labels, Scalar weight,
                    TableView<Scalar> table, auto& out) {
    const Eigen::Index width = out.size();
    const auto through = [&](int label) {
      return in[label] + weight * rows.at(table.values + label * width, width);
    };
    out = through(labels - 1);
    for (int label = 0; label + 1 < labels; label += 2) {
      out = out.min(through(label).min(through(label + 1)));
    }
  }

  /// The lower envelope of cones. A short reach is covered by shifts of 1, 2, 4, ... labels, each
  /// a few vector operations; a long one by a scan in each direction.
  template <class Scalar, int Width>
  static const Scalar* cone_envelope(const Rows<Scalar, Width>& rows, const auto& in, Scalar slope,
                                     Scalar cap, Eigen::Index out_width) {
    const Eigen::Index width = std::max(in.size(), out_width);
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
    return envelope;
  }
};

}  // namespace hades::detail
