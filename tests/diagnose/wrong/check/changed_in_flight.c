// RUN: -n 2 --check
// SAYS: a send buffer was changed
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    // HERE: rank 0 MPI_Send_init ... began to send
    MPI_Send_init(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    ++value;
    // HERE: rank 0 MPI_Wait ... finds other data
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
