// RUN: -n 2 --check
// ALSO: tcp
// SAYS: a message was never received
#include <mpi.h>

int main(void) {
  int rank;

  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  // HERE: rank 0 MPI_Bsend ... sends 1 MPI_INT with tag 5
  if (rank == 0) MPI_Bsend(&rank, 1, MPI_INT, 1, 5, MPI_COMM_WORLD);
  // HERE: rank 1 MPI_Finalize ... without a receive
  MPI_Finalize();
}
