// RUN: -n 1
// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request;
  MPI_Grequest_start(0, 0, 0, &rank, &request);
  // HERE: rank 0 MPI_Wait(a call of MPI_Grequest_complete)
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
