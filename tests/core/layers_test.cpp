#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>

#include <doctest/doctest.h>

TEST_CASE("each folder includes only the folders below it") {
  const std::map<std::string, std::set<std::string>> allowed{
      {"core", {}},
      {"schedule", {"core"}},
      {"exec", {"core"}},
      {"graph", {"core"}},
      {"inference", {"core", "graph"}},
      {"polytope", {"core", "graph", "inference"}},
      {"vision", {"core", "graph"}},
      {"model", {"core", "graph", "inference"}},
      {"learn", {"core", "schedule", "exec"}},
      {"check", {"core", "graph"}},
      {"io", {"core", "graph", "vision"}}};
  const std::string prefix = "#include <hades/";
  for (const auto& [folder, below] : allowed) {
    for (const auto& header : std::filesystem::recursive_directory_iterator(
             HADES_SOURCE_DIR "/include/hades/" + folder)) {
      std::ifstream file(header.path());
      for (std::string line; std::getline(file, line);) {
        if (line.starts_with(prefix)) {
          const std::string used =
              line.substr(prefix.size(), line.find('/', prefix.size()) - prefix.size());
          INFO(header.path().string(), ": ", line);
          CHECK((used == folder || below.contains(used)));
        }
      }
    }
  }
}
