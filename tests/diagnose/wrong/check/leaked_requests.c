// RUN: -n 2 --check
// SAYS: a request was never completed
#include <mpi.h>

int main(void) {
  int rank;
  int other;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int tag = 0; tag < 3; ++tag) {
    // HERE: rank 0 MPI_Isend ... made 2 requests that are still active
    if (rank == 0) MPI_Isend(&rank, 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Recv(&other, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
  // HERE: rank 0 MPI_Finalize ... is reached
  MPI_Finalize();
}
