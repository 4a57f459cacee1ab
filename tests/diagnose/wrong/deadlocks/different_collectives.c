// RUN: -n 3
// STATUS: 35
// SAYS: rank 0 is in MPI_Reduce on MPI_COMM_WORLD, but ranks 1 and 2 in MPI_Bcast
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Reduce(MPI_COMM_WORLD)
  if (rank == 0) MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  // HERE: ranks 1 and 2 MPI_Bcast(MPI_COMM_WORLD)
  MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
