// RUN: -n 4
// ENV: WEFT_SHARED_COLLECTIVES=0
// STATUS: 35
// SAYS: all ranks are in MPI_Alltoall on MPI_COMM_WORLD: do they agree on counts
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char data[4 << 18], room[4 << 18];
  const int count = rank == 0 ? 1 << 18 : 1;
  // HERE: ranks 0-3 MPI_Alltoall(MPI_COMM_WORLD)
  MPI_Alltoall(data, count, MPI_CHAR, room, count, MPI_CHAR, MPI_COMM_WORLD);
  MPI_Finalize();
}
