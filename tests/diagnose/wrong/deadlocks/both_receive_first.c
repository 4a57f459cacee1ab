// ALSO: tcp fabric hosts mpich openmpi
// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
// PRINTS: rank 1 begins
#include <mpi.h>
#include <stdio.h>

static void exchange(int rank) {
  int value = 0;
  // HERE: rank 0 MPI_Recv(source=1, tag=7, MPI_COMM_WORLD) at ... in exchange
  // HERE: rank 1 MPI_Recv(source=0, tag=7, MPI_COMM_WORLD) at ... in exchange
  MPI_Recv(&value, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Send(&value, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD);
}

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("rank %d begins\n", rank);
  exchange(rank);
  MPI_Finalize();
}
