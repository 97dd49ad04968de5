// The arguments of `hades infer`.
#pragma once

#include <filesystem>

#include <hades/workflow/infer_options.hpp>

namespace hades::cli {

struct InferArguments {
  std::filesystem::path model;
  std::filesystem::path evidence;  ///< Empty if none.
  InferOptions options;
  bool json = false;
};

void run_infer(const InferArguments& arguments);

}  // namespace hades::cli
