// RUN: -n 1 --check
// SAYS: MPI_BYTE matches only MPI_BYTE
// SAYS: WEFT_CHECK_SKIP=bytes
#include <mpi.h>

int main(void) {
  int rank;
  int copy;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Sendrecv ... sends 1 MPI_INT
  // HERE: rank 0 MPI_Sendrecv ... has room for 4 MPI_BYTE
  MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &copy, 4, MPI_BYTE, 0, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Finalize();
}
