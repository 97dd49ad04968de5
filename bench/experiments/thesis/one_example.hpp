// One example's level, step size and energy over time: the thesis's figures 7.4, 7.6 and 7.7.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <hades/io/file.hpp>
#include <hades/io/markup.hpp>
#include <hades/workflow/detail/line_chart.hpp>

#include "experiment.hpp"
#include "table.hpp"

namespace hades::thesis {

/// The thesis's 30% of the training set, spread over the list. The first is its example 1_4_s, if
/// the list has it.
[[nodiscard]] inline std::vector<int> watched_subset(const Experiment& experiment) {
  std::vector<int> subset;
  for (int index = 0; index < std::ssize(experiment.examples()); ++index) {
    if (experiment.name(index) == "1_4_s") {
      subset.insert(subset.begin(), index);
    } else if (index % 10 < 3) {
      subset.push_back(index);
    }
  }
  return subset;
}

/// How visits differ from the same example's previous one.
struct Changes {
  int count = 0;
  int longer_steps = 0;
  int lower_energies = 0;

  void add(const Attempt& before, const Attempt& now) {
    ++count;
    longer_steps += now.step > before.step ? 1 : 0;
    lower_energies += now.hinge > before.hinge ? 1 : 0;
  }
  [[nodiscard]] std::string share(int part) const {
    return count > 0 ? percent(1.0 * part / count) : "";
  }
};

inline void print_level_changes(const std::string& schedule, const std::vector<Decision>& log,
                                int passes) {
  Changes rises;
  Changes others;
  int descents = 0;
  int last_visits = 0;
  int end_on_finest = 0;
  std::map<int, Attempt> previous;
  for (const auto& [visit, attempt, seconds] : log) {
    if (visit.number > 0) {
      const Attempt& before = previous[visit.example];
      (attempt.level > before.level ? rises : others).add(before, attempt);
      descents += attempt.level < before.level ? 1 : 0;
    }
    if (visit.number == passes - 1) {
      ++last_visits;
      end_on_finest += attempt.level == visit.finest ? 1 : 0;
    }
    previous[visit.example] = attempt;
  }
  print_row({schedule, percent(1.0 * end_on_finest / last_visits),
             percent(1.0 * descents / (rises.count + others.count)),
             rises.share(rises.longer_steps) + " / " + others.share(others.longer_steps),
             rises.share(rises.lower_energies) + " / " + others.share(others.lower_energies)});
}

/// The energy is loss-augmented and counted from the truth's, so it is minus the hinge.
[[nodiscard]] inline std::string decisions_csv(const std::vector<Decision>& decisions) {
  std::string csv = "visit,seconds,level,step,energy\n";
  for (const auto& [visit, attempt, seconds] : decisions) {
    csv += concatenate(visit.number, ',', seconds, ',', attempt.level, ',', attempt.step, ',',
                       -attempt.hinge, '\n');
  }
  return csv;
}

[[nodiscard]] inline std::string decision_charts(const std::vector<Decision>& decisions) {
  const auto chart = [&](const char* title, bool logarithmic, auto figure) {
    std::vector<detail::LineChart::Point> points;
    for (const Decision& decision : decisions) {
      points.push_back({decision.seconds, figure(decision.attempt)});
    }
    detail::LineChart lines("seconds", title, logarithmic);
    lines.add_line(0, points);
    return lines.svg();
  };
  return chart("level (0 is the coarsest)", false, [](Attempt each) { return 1.0 * each.level; }) +
         chart("step size", true, [](Attempt each) { return each.step; }) +
         chart("energy above the truth's", false, [](Attempt each) { return -each.hinge; });
}

inline void example_section(const Folders& folders) {
  constexpr int passes = 60;
  const Experiment experiment(folders.data);
  const std::vector<int> subset = watched_subset(experiment);
  std::vector<GraphExample> examples;
  for (const int index : subset) {
    examples.push_back(experiment.examples()[index]);
  }

  std::string html;
  print_head(concatenate(passes, " passes over ", examples.size(), " examples"),
             {"Schedule", "End on the finest level", "Visits that descend",
              "Longer step: on a rise / otherwise", "Lower energy: on a rise / otherwise"});
  for (const std::string schedule : {"bare", "eps=0.01", "fixs=5", "stubr", "rpl", "stubr+rpl"}) {
    std::vector<Decision> log;
    const auto stamp = [&](const Progress& progress) {
      if (!log.empty()) {
        log.back().seconds = progress.seconds;
      }
    };
    experiment.train({.schedule = schedule, .log = &log}, after_passes(passes), stamp, examples);
    print_level_changes(schedule, log, passes);
    std::erase_if(log, [](const Decision& decision) { return decision.visit.example != 0; });
    write_file(folders.output / (schedule + ".csv"), decisions_csv(log));
    html +=
        concatenate("<h2>", schedule, "</h2>\n<div class='row'>", decision_charts(log), "</div>\n");
  }
  write_file(folders.output / "index.html",
             detail::html_page("Visits to the example " + experiment.name(subset.front()), html,
                               "svg { width: 21em }\n"));
}

}  // namespace hades::thesis
