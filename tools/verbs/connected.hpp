// The arguments of `hades connected`.
#pragma once

#include <filesystem>
#include <limits>

namespace hades::cli {

struct ConnectedArguments {
  std::filesystem::path graph;
  double time_limit = std::numeric_limits<double>::infinity();
  bool json = false;
};

void run_connected(const ConnectedArguments& arguments);

}  // namespace hades::cli
