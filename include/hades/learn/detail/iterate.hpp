// A learner's weights under sparse steps, with their sign constraints and running average.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/sparse_vector.hpp>
#include <hades/core/weights.hpp>
#include <hades/learn/options.hpp>

namespace hades::detail {

[[nodiscard]] inline double project(double value, Sign sign) {
  const bool violated =
      (sign == Sign::nonnegative && value < 0) || (sign == Sign::nonpositive && value > 0);
  return violated ? 0 : value;
}

inline void project(std::vector<double>& values, const std::vector<Sign>& signs) {
  for (std::size_t index = 0; index < signs.size(); ++index) {
    values[index] = project(values[index], signs[index]);
  }
}

/// Keeps v, the sum of the steps, and w, its projection onto the sign constraints.
///
/// With T_k the total averaging weight after k steps, it also keeps u = sum_s T_(s-1) step_s. The
/// average is then v - u / T_k, and a step touches only its own non-zeros.
class Iterate {
 public:
  Iterate(int dimension, Averaging averaging, std::vector<Sign> signs)
      : averaging_(averaging),
        signs_(std::move(signs)),
        sum_(dimension),
        projected_(signs_.size()),
        lag_(averaging == Averaging::none ? 0 : dimension) {}

  [[nodiscard]] Weights weights() const { return signs_.empty() ? sum_ : projected_; }
  [[nodiscard]] Weights unprojected() const { return sum_; }

  /// v += scale * direction
  void add(const SparseVector& direction, double scale) {
    if (lag_.empty()) {
      direction.add_to(sum_.data(), scale);
    } else {
      add_with_lag(direction, scale);
    }
    if (!signs_.empty()) {
      direction.for_each(
          [&](int start, auto run) { reproject({start, static_cast<int>(run.size())}); },
          [&](int index, double /*value*/) { reproject({index, 1}); });
    }
  }

  /// v += scale * direction, for a dense direction.
  void add(Weights direction, double scale) {
    if (!lag_.empty()) {
      blend(lag_, 1, scale * total_weight_, direction.data());
    }
    blend(sum_, 1, scale, direction.data());
    reproject_all();
  }

  /// v = values
  void assign(Weights values) {
    if (!lag_.empty()) {
      blend(sum_, -1, 1, values.data());
      blend(lag_, 1, total_weight_, sum_.data());
    }
    sum_.assign(values.data(), values.data() + values.size());
    reproject_all();
  }

  [[nodiscard]] double projected_squared_norm(const std::vector<double>& values) const {
    double removed = 0;
    for (std::size_t index = 0; index < signs_.size(); ++index) {
      removed += project(values[index], signs_[index]) == 0 ? values[index] * values[index] : 0;
    }
    return std::max(0.0, squared_norm(values) - removed);
  }

  /// v *= factor, for a factor of at least 0. It takes time in proportion to the dimension.
  void scale(double factor) {
    if (!lag_.empty()) {
      blend(lag_, 1, total_weight_ * (factor - 1), sum_.data());
    }
    detail::scale(sum_, factor);
    detail::scale(projected_, factor);
  }

  /// Enters the present v into the average. A step of length zero counts too.
  void count_step() {
    const auto step = static_cast<double>(++steps_);
    if (averaging_ == Averaging::recent) {
      total_weight_ += step * step * step * step;
    } else {
      total_weight_ += averaging_ == Averaging::weighted ? step : 1;
    }
  }

  [[nodiscard]] std::vector<double> average() const {
    std::vector<double> average = sum_;
    if (!lag_.empty() && steps_ > 0) {
      blend(average, 1, -1 / total_weight_, lag_.data());
    }
    return projected(std::move(average));
  }

  [[nodiscard]] std::vector<double> projected(std::vector<double> values) const {
    project(values, signs_);
    return values;
  }

  [[nodiscard]] Averaging averaging() const { return averaging_; }

  void restart_average(Averaging averaging) {
    averaging_ = averaging;
    lag_.assign(averaging == Averaging::none ? 0 : sum_.size(), 0);
    total_weight_ = 0;
    steps_ = 0;
  }

  void visit_state(Archive& archive) {
    archive.elements(sum_);
    archive(averaging_, lag_, total_weight_);
    archive.counter(steps_);
    archive.check(averaging_ >= Averaging::none && averaging_ <= Averaging::recent,
                  "the kind of average");
    archive.check(lag_.size() == (averaging_ == Averaging::none ? 0 : sum_.size()), "the average");
    reproject_all();
  }

 private:
  void add_with_lag(const SparseVector& direction, double scale) {
    double* const sum = sum_.data();
    double* const lag = lag_.data();
    const double lag_scale = scale * total_weight_;
    const auto add_run = [=](int start, auto run) {
      add_scaled(sum + start, scale, run.data(), run.size());
      add_scaled(lag + start, lag_scale, run.data(), run.size());
    };
    direction.for_each(add_run, [=](int index, double value) {
      sum[index] += scale * value;
      lag[index] += lag_scale * value;
    });
  }

  void reproject_all() { reproject({0, static_cast<int>(signs_.size())}); }

  void reproject(Run run) {
    for (int index = run.start; index < run.end(); ++index) {
      projected_[index] = project(sum_[index], signs_[index]);
    }
  }

  Averaging averaging_;
  std::vector<Sign> signs_;
  std::vector<double> sum_;
  std::vector<double> projected_;
  std::vector<double> lag_;
  double total_weight_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace hades::detail
