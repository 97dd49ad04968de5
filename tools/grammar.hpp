// What the programs hades and hades-mpi share.
#pragma once

#include <hades/core/group.hpp>

namespace hades::cli {

/// Where the command runs.
struct Launch {
  bool under_mpi = false;  ///< Then `train` is the only verb.
  Group group{};
  int default_threads = 0;  ///< 0 means all cores.
};

/// Runs the verb that the arguments name, and returns the exit status.
int run_command(int argc, char** argv, const Launch& launch);

}  // namespace hades::cli
