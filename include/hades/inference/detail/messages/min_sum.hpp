// The max-product message, in energies: out(b) = min over a of in(a) + weight * table(a, b).
#pragma once

#include <algorithm>
#include <utility>

#include <hades/graph/pair_tables.hpp>
#include <hades/inference/detail/messages/rows.hpp>
#include <hades/inference/detail/sweep_graph.hpp>

namespace hades::detail {

struct MinSum {
  /// What a row of alternatives costs.
  static auto total(const auto& energies) { return least_of(energies); }

  /// Returns the total of `in` and, if that is finite, sets `out` to the message minus it.
  template <class Scalar, int Width>
  static Scalar send(const Rows<Scalar, Width>& rows, const auto& in, int labels,
                     const Arc<Scalar>& arc, TableView<Scalar> table, auto& out) {
    const Scalar least = total(in);
    if (least != forbidden<Scalar>) [[likely]] {
      convolve(rows, in, labels, arc.weight, table, least, out);
    }
    return least;
  }

  /// Sets `out` to the message minus `total`, which is that of `in` and finite. Subtracting last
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
      cone_envelope(rows, in, weight, table.cap, out);
      out = (out - total).min(weight * table.cap);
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

  /// out(b) = min over a of in(a) + slope * |a - b|, at least where |a - b| < cap. Shifts of 1, 2,
  /// 4, ... labels cover that reach, each in a few vector operations.
  template <class Scalar, int Width>
  static void cone_envelope(const Rows<Scalar, Width>& /*rows*/, const auto& in, Scalar slope,
                            Scalar cap, auto& out) {
    out = in;
    spread_from<1>(out, slope, cap);
  }

  template <int Shift, class Scalar, int Width>
  static void spread_from(Eigen::Array<Scalar, Width, 1>& row, Scalar slope, Scalar cap) {
    if constexpr (Shift < Width) {
      if (Shift < cap) {
        constexpr std::make_integer_sequence<int, Width> labels;
        row =
            row.min(shifted<Shift>(row, labels).min(shifted<-Shift>(row, labels)) + slope * Shift);
        spread_from<2 * Shift>(row, slope, cap);
      }
    }
  }

  /// With every index a constant this is a shuffle of registers, where an offset load would stall.
  template <int Shift, class Row, int... Labels>
  static Row shifted(const Row& row, std::integer_sequence<int, Labels...> /*labels*/) {
    Row result;
    ((result[Labels] = row[std::clamp(Labels + Shift, 0, int{sizeof...(Labels)} - 1)]), ...);
    return result;
  }

  /// The same for rows of any widths. A long reach takes one scan each way, to stay O(labels).
  template <class Scalar>
  static void cone_envelope(const Rows<Scalar, Eigen::Dynamic>& rows, const auto& in, Scalar slope,
                            Scalar cap, auto& out) {
    constexpr Scalar short_reach = 16;
    const Eigen::Index width = std::max(in.size(), out.size());
    auto envelope = rows.temporary(Temporary::sum, width);
    envelope.head(in.size()) = in;
    envelope.tail(width - in.size()).setConstant(forbidden<Scalar>);
    if (cap <= short_reach) {
      auto raised = rows.temporary(Temporary::spread, width);
      for (int shift = 1; shift < width && static_cast<Scalar>(shift) < cap; shift *= 2) {
        const Eigen::Index rest = width - shift;
        raised = envelope + slope * static_cast<Scalar>(shift);
        envelope.head(rest) = envelope.head(rest).min(raised.tail(rest));
        envelope.tail(rest) = envelope.tail(rest).min(raised.head(rest));
      }
    } else {
      for (Eigen::Index label = 1; label < width; ++label) {
        envelope[label] = std::min(envelope[label], envelope[label - 1] + slope);
      }
      for (Eigen::Index label = width - 1; label > 0; --label) {
        envelope[label - 1] = std::min(envelope[label - 1], envelope[label] + slope);
      }
    }
    out = envelope.head(out.size());
  }
};

}  // namespace hades::detail
