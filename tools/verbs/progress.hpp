// Training progress on standard error: a bar on a terminal, plain lines otherwise.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <hades/learn/detail/monitor.hpp>
#include <hades/learn/trace.hpp>

namespace hades::cli {

class ProgressDisplay {
 public:
  ProgressDisplay(Stopping stop, Measure validation_accuracy)
      : stop_(std::move(stop)), validate_(std::move(validation_accuracy)) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() {
    if (on_terminal_) {
      std::fputs("\r\033[K", stderr);
    }
  }

  void operator()(const Progress& progress) {
    if (progress.passes == 0) {  // The next lambda of a path.
      milestones_ = make_milestones();
      next_redraw_ = 0;
    }
    const bool milestone = milestones_.is_due(progress);
    if (milestone && validate_) {
      accuracy_ = validate_(progress.weights());
    }
    if (on_terminal_ && progress.seconds >= next_redraw_) {
      next_redraw_ = progress.seconds + 0.1;
      const auto filled = static_cast<std::size_t>(bar_width * fraction_done(progress));
      fmt::print(stderr, "\r[{:<{}}] {}\033[K", std::string(filled, '#'), bar_width,
                 describe(progress));
    } else if (!on_terminal_ && milestone) {
      fmt::print(stderr, "{}\n", describe(progress));
    }
  }

 private:
  static constexpr int bar_width = 16;

  static detail::LogarithmicTimer make_milestones() { return detail::LogarithmicTimer(2, 0.25); }

  /// By the nearest limit. A gap counts on a logarithmic scale.
  [[nodiscard]] double fraction_done(const Progress& progress) const {
    double fraction = progress.passes / stop_.max_passes;
    if (stop_.time_limit > 0) {
      fraction = std::max(fraction, progress.seconds / stop_.time_limit);
    }
    if (const auto dual = progress.dual(); dual && progress.primal && stop_.wants_gap()) {
      const double primal = *progress.primal;
      fraction = std::max(
          fraction, std::log(1 - *dual / primal) / std::log(stop_.gap_target(primal) / primal));
    }
    return fraction >= 0 ? std::min(fraction, 1.0) : 0;
  }

  [[nodiscard]] std::string describe(const Progress& progress) const {
    std::string text = fmt::format("{:.1f} s, pass {:.1f}", progress.seconds, progress.passes);
    if (progress.primal) {
      text += fmt::format(", primal {:.5g}", *progress.primal);
    }
    if (const auto dual = progress.dual()) {
      text += fmt::format(", dual {:.5g}", *dual);
    }
    if (accuracy_) {
      text += fmt::format(", validation {:.2f}%", 100 * *accuracy_);
    }
    return text;
  }

  Stopping stop_;
  Measure validate_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  detail::LogarithmicTimer milestones_ = make_milestones();
  double next_redraw_ = 0;
  std::optional<double> accuracy_;
};

}  // namespace hades::cli
