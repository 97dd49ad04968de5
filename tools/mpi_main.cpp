// hades-mpi: `hades train` on the ranks that mpirun starts.
#include <algorithm>
#include <cstdio>

#include <sched.h>

#include <hades/exec/mpi.hpp>

#include "grammar.hpp"

namespace {

/// This rank's part of its machine's cores, and no more than mpirun has bound it to.
int own_cores() {
  MPI_Comm machine{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 1;
  MPI_Comm_size(machine, &neighbours);
  MPI_Comm_free(&machine);
  cpu_set_t bound{};
  sched_getaffinity(0, sizeof bound, &bound);
  return std::max(1, std::min(hades::Threads::resolve(0) / neighbours, CPU_COUNT(&bound)));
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
