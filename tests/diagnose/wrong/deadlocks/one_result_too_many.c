// RUN: -n 4
// ALSO: hosts
// STATUS: 35
// SAYS: deadlock: rank 0 waits for what no rank can bring
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int result = 0; result < 4 && rank == 0; ++result) {
    // HERE: rank 0 MPI_Recv(source=MPI_ANY_SOURCE, tag=MPI_ANY_TAG, MPI_COMM_WORLD)
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank != 0) MPI_Send(&value, 1, MPI_INT, 0, rank, MPI_COMM_WORLD);
  // HERE: ranks 1-3 MPI_Finalize()
  MPI_Finalize();
}
