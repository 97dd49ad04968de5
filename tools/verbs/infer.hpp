// The arguments of `hades infer`.
#pragma once

#include <filesystem>
#include <limits>
#include <string>

namespace hades::cli {

struct InferArguments {
  std::filesystem::path model;
  std::filesystem::path evidence;  ///< Empty if none.
  std::string method = "auto";
  double time_limit = std::numeric_limits<double>::infinity();
  bool marginals = false;
  bool json = false;
};

void run_infer(const InferArguments& arguments);

}  // namespace hades::cli
