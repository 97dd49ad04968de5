// Prints tables as Markdown, row by row.
#pragma once

#include <iomanip>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>

namespace hades::thesis {

[[nodiscard]] inline std::string decimal(double value, int places) {
  return concatenate(std::fixed, std::setprecision(places), value);
}

[[nodiscard]] inline std::string percent(double share) {
  return decimal(100 * share, 1) + '%';
}

inline void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    std::cout << "| " << cell << ' ';
  }
  std::cout << "|\n" << std::flush;
}

inline void print_head(std::string_view title, const std::vector<std::string>& columns) {
  std::cout << '\n' << title << "\n\n";
  print_row(columns);
  print_row(std::vector<std::string>(columns.size(), "---"));
}

}  // namespace hades::thesis
