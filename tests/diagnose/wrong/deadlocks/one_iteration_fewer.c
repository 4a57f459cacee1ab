// RUN: -n 3
// STATUS: 35
// SAYS: rank 1 is not in MPI_Allreduce on MPI_COMM_WORLD: did it skip the call?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = rank == 1; step < 50; ++step) {
    // HERE: ranks 0 and 2 MPI_Allreduce(MPI_COMM_WORLD)
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
