// A comparison as files: a CSV trace per run, and one self-contained HTML page.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/file.hpp>
#include <hades/io/markup.hpp>
#include <hades/learn/compare_schedules.hpp>
#include <hades/workflow/detail/line_chart.hpp>

namespace hades {

namespace detail {

/// The targets of a report: primals this far, in proportion, above the best of any run.
inline constexpr std::array comparison_margins{0.5, 0.2, 0.1, 0.03, 0.01, 0.003};

/// "median (least–most)" in seconds, with "never" for a run that did not get there.
[[nodiscard]] inline std::string spread_text(Spread spread) {
  const auto text = [](double seconds) {
    return std::isinf(seconds) ? "never" : concatenate(std::setprecision(3), seconds);
  };
  return spread.least == spread.most ? text(spread.median)
                                     : concatenate(text(spread.median), " (", text(spread.least),
                                                   "–", text(spread.most), ")");
}

/// A figure of a row, given the row before it; NaN if it has none.
using RowFigure = std::function<double(const TraceRow& row, const TraceRow& before)>;

inline std::string comparison_chart(const Comparison& comparison, bool by_passes,
                                    const std::string& title, bool logarithmic,
                                    const RowFigure& figure) {
  LineChart chart(by_passes ? "passes" : "seconds", title, logarithmic);
  const TraceRow start;
  for (std::size_t series = 0; series < comparison.entries.size(); ++series) {
    for (const Trace& trace : comparison.entries[series].traces) {
      std::vector<LineChart::Point> points;
      for (std::size_t index = 0; index < trace.size(); ++index) {
        const TraceRow& row = trace[index];
        points.push_back({by_passes ? row.passes : row.seconds,
                          figure(row, index > 0 ? trace[index - 1] : start)});
      }
      chart.add_line(series, std::move(points));
    }
  }
  return chart.empty() ? "" : chart.svg();
}

/// The mean level of the oracle calls between two rows, with the finest as 0.
inline double mean_level(const TraceRow& row, const TraceRow& before) {
  double calls = 0;
  double levels = 0;
  for (std::size_t depth = 0; depth < row.levels.size(); ++depth) {
    const double added =
        row.levels[depth].calls - (depth < before.levels.size() ? before.levels[depth].calls : 0);
    calls += added;
    levels -= added * depth;
  }
  return levels / calls;
}

inline std::string comparison_charts(const Comparison& comparison) {
  const auto primal = [](const TraceRow& row, const TraceRow&) { return row.primal; };
  const auto gap = [](const TraceRow& row, const TraceRow&) {
    return row.primal - row.dual.value_or(NAN);
  };
  const auto accuracy = [](const TraceRow& row, const TraceRow&) {
    return 100 * row.accuracy.value_or(NAN);
  };
  const auto both_axes = [&](const std::string& title, bool logarithmic, const RowFigure& figure) {
    return comparison_chart(comparison, false, title, logarithmic, figure) +
           comparison_chart(comparison, true, title, logarithmic, figure);
  };
  return both_axes("primal", true, primal) +
         both_axes("primal − dual, by the fixed decoder", true, gap) +
         both_axes("accuracy, %", false, accuracy) +
         both_axes("mean level decoded (0 is the finest)", false, mean_level);
}

/// A table with a row per entry, whose name has the entry's colour.
inline std::string entry_table(
    const Comparison& comparison, const std::vector<std::string>& headings,
    const std::function<std::string(const Comparison::Entry&, std::size_t column)>& cell) {
  std::string html = "<table class='scores'><tr><th>schedule";
  for (const std::string& heading : headings) {
    html += "<th>" + heading;
  }
  for (std::size_t series = 0; series < comparison.entries.size(); ++series) {
    const Comparison::Entry& entry = comparison.entries[series];
    html += concatenate("\n<tr><th><span style='color:", series_colour(series), "'>■</span> ",
                        html_text(entry.name));
    for (std::size_t column = 0; column < headings.size(); ++column) {
      html += "<td>" + cell(entry, column);
    }
  }
  return html + "</table>\n";
}

inline std::string target_table(const Comparison& comparison) {
  const auto target = [best = comparison.best_primal()](std::size_t column) {
    return best * (1 + comparison_margins[column]);
  };
  std::vector<std::string> headings;
  for (std::size_t column = 0; column < comparison_margins.size(); ++column) {
    headings.push_back(concatenate('+', 100 * comparison_margins[column], "%<br>",
                                   std::setprecision(4), target(column)));
  }
  return entry_table(comparison, headings, [&](const auto& entry, std::size_t column) {
    return spread_text(entry.seconds_to(target(column)));
  });
}

inline std::string level_table(const Comparison& comparison) {
  std::vector<std::string> headings;
  for (const Comparison::Entry& entry : comparison.entries) {
    while (headings.size() < entry.traces.front().back().levels.size()) {
      headings.push_back(headings.empty() ? "finest" : concatenate("−", headings.size()));
    }
  }
  return entry_table(comparison, headings, [](const auto& entry, std::size_t depth) {
    LevelUse total;
    for (const Trace& trace : entry.traces) {
      total += depth < trace.back().levels.size() ? trace.back().levels[depth] : LevelUse{};
    }
    return total.calls == 0
               ? ""
               : concatenate(std::fixed, std::setprecision(1), 1e6 * total.seconds / total.calls,
                             " µs × ", total.calls / std::ssize(entry.traces));
  });
}

}  // namespace detail

[[nodiscard]] inline std::string comparison_html(const Comparison& comparison) {
  return detail::html_page(
      "Level schedules compared",
      concatenate("<h2>Seconds to each primal</h2>\n<p>Median and range over ",
                  comparison.entries.front().traces.size(),
                  " seeds. Targets are above the least primal of any run. Time leaves out the "
                  "evaluations for this page.\n",
                  detail::target_table(comparison),
                  "<h2>Progress</h2>\n<p>One line per run.\n<div class='row'>\n",
                  detail::comparison_charts(comparison),
                  "</div>\n<h2>Decoding per level</h2>\n<p>Mean time of a call × calls in a run.\n",
                  detail::level_table(comparison)),
      "svg { width: 33em; max-width: 100% }\nth { white-space: nowrap }\ntable { font-size: 85% "
      "}\n");
}

namespace detail {

/// The file `NAME-seedN.csv` of each of the contenders' `names`, for one seed.
[[nodiscard]] inline std::vector<std::string> trace_file_names(std::vector<std::string> names,
                                                               std::uint64_t seed) {
  const auto is_unsafe = [](unsigned char letter) {
    return std::isalnum(letter) == 0 &&
           std::string_view("+=.-").find(letter) == std::string_view::npos;
  };
  for (auto name = names.begin(); name != names.end(); ++name) {
    std::ranges::replace_if(*name, is_unsafe, '_');
    while (std::find(names.begin(), name, *name) != name) {
      *name += '_';
    }
  }
  for (std::string& name : names) {
    name += concatenate("-seed", seed, ".csv");
  }
  return names;
}

}  // namespace detail

/// Writes `index.html` and `NAME-seedN.csv` into `folder`, which is made if need be.
inline void write_comparison(const Comparison& comparison, const std::filesystem::path& folder) {
  make_folder(folder);
  std::vector<std::string> names;
  for (const Comparison::Entry& entry : comparison.entries) {
    const std::size_t index = names.size();
    names.push_back(entry.name);
    for (std::size_t run = 0; run < entry.traces.size(); ++run) {
      write_file(folder / detail::trace_file_names(names, comparison.first_seed + run)[index],
                 trace_csv(entry.traces[run]));
    }
  }
  write_file(folder / "index.html", comparison_html(comparison));
}

}  // namespace hades
