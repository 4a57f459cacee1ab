// RUN: -n 16
// STATUS: 35
// SAYS: deadlock: ranks 0-15 wait for each other
// SAYS: likewise ranks 2-15
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: ranks 0-15 MPI_Ssend(dest=rank+1, tag=0, MPI_COMM_WORLD)
  MPI_Ssend(&value, 1, MPI_INT, (rank + 1) % 16, 0, MPI_COMM_WORLD);
  MPI_Recv(&value, 1, MPI_INT, (rank + 15) % 16, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
