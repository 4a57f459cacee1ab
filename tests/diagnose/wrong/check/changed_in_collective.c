// RUN: -n 2 --check
// SAYS: a send buffer was changed
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0, all[2];
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 1 MPI_Iallgather ... began to send
  MPI_Iallgather(&value, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD, &request);
  value += rank;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
