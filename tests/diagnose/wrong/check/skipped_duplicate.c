// RUN: -n 2 --check
// SAYS: the ranks call different collectives
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Comm twin;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 1 MPI_Comm_dup
  if (rank == 1) MPI_Comm_dup(MPI_COMM_WORLD, &twin);
  // HERE: rank 0 MPI_Finalize
  MPI_Finalize();
}
