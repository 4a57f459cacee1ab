/* A user's own profiler. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
  const int code = PMPI_Barrier(comm);
  ++barriers;
  return code;
}

int MPI_Finalize(void) {
  printf("%d barriers\n", barriers);
  return PMPI_Finalize();
}
