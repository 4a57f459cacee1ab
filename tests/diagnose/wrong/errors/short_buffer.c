// ALSO: tcp
// SAYS: rank 1 on ...: MPI_Recv
// SAYS: sent 8 bytes with tag 7, but the buffer holds 4
#include <mpi.h>

int main(void) {
  int rank, pair[2] = {0};
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Send(pair, 2, MPI_INT, 1, 7, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(pair, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
