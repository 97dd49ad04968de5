// hades-mpi: `hades train` on the ranks that mpirun starts.
#include <algorithm>
#include <cstdio>

#ifdef __linux__
#include <sched.h>
#endif

#include <hades/exec/mpi.hpp>

#include "grammar.hpp"

namespace {

/// The cores that this process may run on. Only Linux says which ones mpirun has bound it to.
int allowed_cores() {
#ifdef __linux__
  cpu_set_t bound{};
  if (sched_getaffinity(0, sizeof bound, &bound) == 0) {
    return CPU_COUNT(&bound);
  }
#endif
  return hades::Threads::resolve(0);
}

/// This rank's part of its machine's cores, and no more than mpirun has bound it to.
int own_cores() {
  MPI_Comm machine{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 1;
  MPI_Comm_size(machine, &neighbours);
  MPI_Comm_free(&machine);
  return std::max(1, std::min(hades::Threads::resolve(0) / neighbours, allowed_cores()));
}

}  // namespace

int main(int argc, char** argv) {
  const hades::MpiRuntime runtime;
  const hades::Group group = hades::mpi_group();
  // Rank 0 speaks for all: every error reaches it.
  if (!group.leads() && (std::freopen("/dev/null", "w", stdout) == nullptr ||
                         std::freopen("/dev/null", "w", stderr) == nullptr)) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  const int cores = own_cores();
  const int threads = hades::detail::mpi_allows_threads() ? cores : 1;
  return hades::cli::run_command(argc, argv, {true, group, threads});
}
