// RUN: alone
// STATUS: 35
// SAYS: deadlock: rank 0 waits for itself
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Ssend(dest=0, tag=2, MPI_COMM_SELF)
  MPI_Ssend(&value, 1, MPI_INT, rank, 2, MPI_COMM_SELF);
  MPI_Recv(&value, 1, MPI_INT, rank, 2, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
