// RUN: -n 4
// ALSO: hosts openmpi
// STATUS: 35
// SAYS: deadlock: ranks 0-2 wait for rank 3, which is in MPI_Finalize
// SAYS: rank 3 is not in MPI_Barrier on MPI_COMM_WORLD: did it skip the call?
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: ranks 0-2 MPI_Barrier(MPI_COMM_WORLD)
  if (rank != 3) MPI_Barrier(MPI_COMM_WORLD);
  // HERE: rank 3 MPI_Finalize()
  MPI_Finalize();
}
