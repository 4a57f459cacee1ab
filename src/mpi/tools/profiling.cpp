// The profiling interface is the PMPI_ name of every call, and this one call.
#include "mpi/entry/observed_call.h"
#include "mpi/library.h"

namespace weft::mpi {

// It is there for a profiler to replace. Weft's own pauses at level 0, and goes on at level 1.
#pragma weak MPI_Pcontrol = PMPI_Pcontrol
extern "C" int PMPI_Pcontrol(int level, ...) {
  const bool is_in_use = library.world != nullptr || library.open_sessions > 0;
  if (profiler() != nullptr && is_in_use && (level == 0 || level == 1))
    profiler()->log().set_paused(level == 0);
  return MPI_SUCCESS;
}

}  // namespace weft::mpi
