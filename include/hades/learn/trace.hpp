// A run's primal, dual and accuracy over time, as rows and as CSV.
#pragma once

#include <cmath>
#include <functional>
#include <iomanip>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/observer.hpp>
#include <hades/core/weights.hpp>

namespace hades {

/// A figure of some weights, such as their objective or their accuracy.
using Measure = std::function<double(Weights)>;

struct TraceRow {
  double seconds = 0;  ///< Of optimisation, without the trace's own evaluations.
  double passes = 0;
  double primal = 0;
  std::optional<double> dual;
  std::optional<double> accuracy;
  std::vector<LevelUse> levels;  ///< Totals so far, finest first.
  double work = 0;               ///< As in a Result.

  void visit_state(Archive& archive) {
    archive(seconds, passes, primal, dual, accuracy, levels);
    if (archive.version() == 1) {
      work = passes;
    } else {
      archive(work);
    }
  }
};

using Trace = std::vector<TraceRow>;

namespace detail {

/// Says yes at moments that are spaced evenly on a logarithmic time axis.
class LogarithmicTimer {
 public:
  explicit LogarithmicTimer(double times_per_doubling, double first = 0)
      : factor_(std::exp2(1 / times_per_doubling)), next_(first) {}

  bool is_due(const Progress& progress) {
    const bool due = progress.passes > 0 && progress.seconds >= next_;
    next_ = due ? progress.seconds * factor_ : next_;
    return due;
  }

 private:
  double factor_;
  double next_;
};

}  // namespace detail

/// An observer that records rows, also inside a pass. Pass it to a learner by `std::ref`.
class Tracer {
 public:
  explicit Tracer(Measure primal, Measure accuracy = {}, double rows_per_doubling = 6)
      : primal_(std::move(primal)), accuracy_(std::move(accuracy)), timer_(rows_per_doubling) {}

  void operator()(const Progress& progress) {
    seconds_ = progress.seconds;
    if (timer_.is_due(progress)) {
      add_row(progress.weights(), progress.passes, progress.work, progress.dual(), progress.levels);
    }
  }

  [[nodiscard]] const Trace& rows() const { return rows_; }
  void visit_state(Archive& archive) { archive(rows_); }

  /// The rows, with a last one for the weights that the run returned.
  [[nodiscard]] Trace finish(const Result& result) {
    // A run may return better weights than those that it showed at the same moment.
    if (!rows_.empty() && rows_.back().work >= result.work) {
      rows_.pop_back();
    }
    add_row(result.weights, result.passes, result.work, result.dual, result.levels);
    return std::move(rows_);
  }

 private:
  void add_row(Weights w, double passes, double work, std::optional<double> dual,
               std::span<const LevelUse> levels) {
    const auto accuracy = accuracy_ ? std::optional(accuracy_(w)) : std::nullopt;
    rows_.push_back(
        {seconds_, passes, primal_(w), dual, accuracy, {levels.begin(), levels.end()}, work});
  }

  Measure primal_;
  Measure accuracy_;
  detail::LogarithmicTimer timer_;
  double seconds_ = 0;
  Trace rows_;
};

namespace detail {
inline constexpr std::string_view trace_columns = "seconds,passes,primal,dual,accuracy";
}  // namespace detail

/// Columns: seconds, passes, primal, dual, accuracy, and the oracle calls so far on each level,
/// counted from the finest, and the work. A figure that is missing is an empty field.
[[nodiscard]] inline std::string trace_csv(const Trace& trace) {
  const auto field = [](std::optional<double> value) {
    return value ? concatenate(',', std::setprecision(12), *value) : std::string(",");
  };
  const std::size_t levels = trace.empty() ? 0 : trace.back().levels.size();
  std::string csv(detail::trace_columns);
  for (std::size_t depth = 0; depth < levels; ++depth) {
    csv += concatenate(",calls_at_depth_", depth);
  }
  csv += ",work";
  for (const TraceRow& row : trace) {
    csv += concatenate('\n', row.seconds, field(row.passes), field(row.primal), field(row.dual),
                       field(row.accuracy));
    for (std::size_t depth = 0; depth < levels; ++depth) {
      csv += concatenate(',', depth < row.levels.size() ? row.levels[depth].calls : 0);
    }
    csv += field(row.work);
  }
  return csv + '\n';
}

}  // namespace hades
