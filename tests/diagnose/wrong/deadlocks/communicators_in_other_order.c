// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm comms[2] = {MPI_COMM_WORLD};
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  // HERE: rank 0 MPI_Barrier(MPI_COMM_WORLD)
  // HERE: rank 1 MPI_Barrier(comm #...)
  MPI_Barrier(comms[rank]);
  MPI_Barrier(comms[1 - rank]);
  MPI_Finalize();
}
