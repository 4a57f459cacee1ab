// RUN: -n 2 --check
// SAYS: a receive was freed, and never known to be complete
#include <mpi.h>

int main(void) {
  int rank;
  int other;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  // HERE: rank 1 MPI_Irecv ... made the request
  if (rank == 1) MPI_Irecv(&other, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Request_free(&request);
  MPI_Finalize();
}
