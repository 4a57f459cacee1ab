// RUN: -n 2 --check
// STATUS: 35
// SAYS: Under --check every send waits for its receive
// ALSO: openmpi
#include <mpi.h>

int main(void) {
  int rank;
  int other;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Send(dest=1, tag=0, MPI_COMM_WORLD)
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Recv(&other, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
