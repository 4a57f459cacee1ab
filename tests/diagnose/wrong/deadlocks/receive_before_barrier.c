// RUN: -n 3
// STATUS: 35
// SAYS: deadlock: ranks 0 and 2 wait for each other
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 2 MPI_Recv(source=0, tag=0, MPI_COMM_WORLD)
  if (rank == 2) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  // HERE: ranks 0 and 1 MPI_Barrier(MPI_COMM_WORLD)
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
