// RUN: -n 3
// STATUS: 35
// SAYS: rank 0 holds an unreceived message from rank 2 with tag 0: is the source wrong?
// SAYS: ranks 1 and 2 MPI_Finalize()
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 2) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  // HERE: rank 0 MPI_Recv(source=1, tag=0, MPI_COMM_WORLD)
  if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
