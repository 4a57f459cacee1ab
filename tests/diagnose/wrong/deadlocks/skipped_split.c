// RUN: -n 3
// STATUS: 35
// SAYS: rank 0 is not in MPI_Comm_split on MPI_COMM_WORLD: did it skip the call?
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm workers;
  // HERE: ranks 1 and 2 MPI_Comm_split(MPI_COMM_WORLD)
  if (rank != 0) MPI_Comm_split(MPI_COMM_WORLD, 1, rank, &workers);
  MPI_Finalize();
}
