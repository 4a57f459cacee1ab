// RUN: -n 2 --check
// SAYS: a ready send came before its receive
#include <mpi.h>

int main(void) {
  int rank;
  int other;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Rsend ... sends 1 MPI_INT with tag 3
  if (rank == 0) MPI_Rsend(&rank, 1, MPI_INT, 1, 3, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&other, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
