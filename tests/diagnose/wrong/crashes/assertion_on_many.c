// An assertion fails on all ranks but the first.
// RUN: -n 4
// ALSO: hosts
// STATUS: 134
// SAYS: It called abort
// SAYS: Ranks 1-3 on ... ended in this way.
#include <assert.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int cells = rank == 0 ? 100 : 0;
  MPI_Barrier(MPI_COMM_WORLD);
  // HERE: was killed by SIGABRT
  assert(cells > 0);
  return MPI_Finalize();
}
