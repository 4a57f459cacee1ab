// RUN: -n 4 --check
// ALSO: hosts
// SAYS: the ranks call different collectives on MPI_COMM_WORLD
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 2 MPI_Ibcast
  if (rank == 2) MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  if (rank == 2) MPI_Wait(&request, MPI_STATUS_IGNORE);
  // HERE: ranks 0...3 MPI_Bcast
  if (rank != 2) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
