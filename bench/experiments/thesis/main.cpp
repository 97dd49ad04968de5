// The experiments of chapter 7 and appendix D of the HADES thesis (T. Orekondy, ETH Zürich, 2015).
// docs/thesis.md discusses the results.
#include <algorithm>
#include <exception>
#include <filesystem>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "excess.hpp"
#include "one_example.hpp"
#include "parameters.hpp"
#include "races.hpp"

int main(int argc, char** argv) try {
  using namespace hades::thesis;
  const std::vector<std::pair<std::string, std::function<void(const Folders&)>>> sections{
      {"hierarchy", hierarchy_section}, {"accuracy", accuracy_section},
      {"schedules", schedules_section}, {"adaptive", adaptive_section},
      {"example", example_section},     {"excess", excess_section},
      {"pairwise", pairwise_section},   {"features", features_section},
      {"sweeps", sweeps_section},       {"cache", cache_section},
      {"lambda", lambda_section},       {"fraction", fraction_section}};
  std::vector<std::string> names;
  for (const auto& [name, run] : sections) {
    names.push_back(name);
  }

  Folders folders;
  std::vector<std::string> chosen;
  CLI::App command("Repeats the thesis's experiments on MSRC-21");
  command.add_option("DATA", folders.data, "The folder of train.txt and val.txt")->required();
  command.add_option("OUTPUT", folders.output, "A folder for the figures")->required();
  command.add_option("SECTION", chosen, "All by default")->check(CLI::IsMember(names));
  command.add_option("--feature-maps", folders.feature_maps, "Adds a row to the features");
  CLI11_PARSE(command, argc, argv);

  std::filesystem::create_directories(folders.output);
  for (const auto& [name, run] : sections) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) {
      std::cout << "\n## " << name << '\n';
      run(folders);
    }
  }
} catch (const std::exception& error) {
  std::cerr << "bench-thesis: " << error.what() << '\n';
  return 1;
}
