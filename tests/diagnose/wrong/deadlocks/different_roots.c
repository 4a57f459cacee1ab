// STATUS: 35
// SAYS: all ranks are in MPI_Bcast on MPI_COMM_WORLD: do they agree on ... the root
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: ranks 0 and 1 MPI_Bcast(MPI_COMM_WORLD)
  MPI_Bcast(&value, 1, MPI_INT, 1 - rank, MPI_COMM_WORLD);
  MPI_Finalize();
}
