// A line chart as inline SVG, with a logarithmic horizontal axis.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/io/markup.hpp>

namespace hades::detail {

/// Colours that stay apart for colour-blind readers (Okabe and Ito's palette).
[[nodiscard]] inline std::string_view series_colour(std::size_t series) {
  static constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#999999"};
  return colours[series % colours.size()];
}

/// Maps the values that it has been shown onto [0, 1].
class ChartAxis {
 public:
  explicit ChartAxis(bool logarithmic) : logarithmic_(logarithmic) {}

  [[nodiscard]] bool can_show(double value) const { return std::isfinite(transformed(value)); }

  void include(double value) {
    low_ = std::min(low_, transformed(value));
    high_ = std::max(high_, transformed(value));
  }

  [[nodiscard]] double position(double value) const {
    return high_ > low_ ? (transformed(value) - low_) / (high_ - low_) : 0.5;
  }

  /// A handful of round values within the range.
  [[nodiscard]] std::vector<double> ticks() const {
    if (!(high_ > low_)) {
      return high_ == low_ ? std::vector{original(low_)} : std::vector<double>{};
    }
    const bool by_decades = logarithmic_ && high_ - low_ >= 1.5;
    const double low = by_decades ? low_ : original(low_);
    const double high = by_decades ? high_ : original(high_);
    const double step = by_decades ? std::ceil((high - low) / 7) : round_step((high - low) / 6);
    const double first = std::ceil(low / step);
    std::vector<double> ticks;
    for (int index = 0; index < 8 && (first + index) * step <= high; ++index) {
      const double tick = (first + index) * step;
      ticks.push_back(by_decades ? original(tick) : tick);
    }
    return ticks;
  }

 private:
  [[nodiscard]] double transformed(double value) const {
    return logarithmic_ ? std::log10(value) : value;
  }
  [[nodiscard]] double original(double value) const {
    return logarithmic_ ? std::pow(10, value) : value;
  }

  /// The least of 1, 2, 5, 10, ... times a power of ten that is at least `step`.
  static double round_step(double step) {
    const double power = std::pow(10, std::floor(std::log10(step)));
    for (const double factor : {1, 2, 5}) {
      if (factor * power >= step) {
        return factor * power;
      }
    }
    return 10 * power;
  }

  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

class LineChart {
 public:
  struct Point {
    double x = 0;
    double y = 0;
  };

  LineChart(std::string x_title, std::string y_title, bool logarithmic_y)
      : x_title_(std::move(x_title)), y_title_(std::move(y_title)), y_axis_(logarithmic_y) {}

  /// Points that the axes cannot show, such as zero on a logarithmic one, are left out.
  void add_line(std::size_t series, std::vector<Point> points) {
    std::erase_if(points, [&](Point point) {
      return !x_axis_.can_show(point.x) || !y_axis_.can_show(point.y);
    });
    for (const Point point : points) {
      x_axis_.include(point.x);
      y_axis_.include(point.y);
    }
    if (!points.empty()) {
      lines_.push_back({series, std::move(points)});
    }
  }

  [[nodiscard]] bool empty() const { return lines_.empty(); }

  [[nodiscard]] std::string svg() const {
    std::string svg = concatenate("<svg viewBox='0 0 ", right + 16, ' ', bottom + 44,
                                  "' role='img' font-size='12'>");
    for (const double tick : x_axis_.ticks()) {
      svg += concatenate("<path stroke='#ddd' d='M", x_of(tick), ' ', top, 'V', bottom, "'/>");
      svg += text(x_of(tick), bottom + 16, "middle", concatenate(tick));
    }
    for (const double tick : y_axis_.ticks()) {
      svg += concatenate("<path stroke='#ddd' d='M", left, ' ', y_of(tick), 'H', right, "'/>");
      svg += text(left - 6, y_of(tick) + 4, "end", concatenate(tick));
    }
    svg += text((left + right) / 2, bottom + 36, "middle", x_title_) +
           text(left, top - 12, "start", y_title_);
    for (const auto& [series, points] : lines_) {
      svg += concatenate("<polyline fill='none' stroke-width='1.5' opacity='.8' stroke='",
                         series_colour(series), "' points='");
      for (const Point point : points) {
        svg += concatenate(std::setprecision(4), x_of(point.x), ',', y_of(point.y), ' ');
      }
      svg += "'/>";
    }
    return svg + "</svg>\n";
  }

 private:
  static constexpr double left = 60;
  static constexpr double right = 500;
  static constexpr double top = 30;
  static constexpr double bottom = 270;

  struct Line {
    std::size_t series;
    std::vector<Point> points;
  };

  static std::string text(double x, double y, std::string_view anchor, std::string_view words) {
    return concatenate("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>",
                       html_text(words), "</text>");
  }

  [[nodiscard]] double x_of(double value) const {
    return std::lerp(left, right, x_axis_.position(value));
  }
  [[nodiscard]] double y_of(double value) const {
    return std::lerp(bottom, top, y_axis_.position(value));
  }

  std::string x_title_;
  std::string y_title_;
  ChartAxis x_axis_{true};
  ChartAxis y_axis_;
  std::vector<Line> lines_;
};

}  // namespace hades::detail
