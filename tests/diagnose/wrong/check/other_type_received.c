// RUN: -n 2 --check
// ALSO: hosts fabric mpich openmpi
// STATUS: 1
// SAYS: rank 1 on ...: check: the types of a send and its receive differ
// SAYS: WEFT_CHECK_SKIP=types
#include <mpi.h>

int main(void) {
  int rank;
  int pair[2] = {0};
  double real;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    // HERE: rank 0 MPI_Send ... sends 2 MPI_INT with tag 7
    MPI_Send(pair, 2, MPI_INT, 1, 7, MPI_COMM_WORLD);
  } else {
    // HERE: rank 1 MPI_Recv ... has room for 1 MPI_DOUBLE
    MPI_Recv(&real, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
