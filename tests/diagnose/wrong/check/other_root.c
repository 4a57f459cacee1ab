// RUN: -n 2 --check
// SAYS: the ranks disagree on the root
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Bcast_init ... has root 0
  // HERE: rank 1 MPI_Bcast_init ... has root 1
  MPI_Bcast_init(&value, 1, MPI_INT, rank, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Request_free(&request);
  MPI_Finalize();
}
