// RUN: -n 4
// ENV: WEFT_SHARED_COLLECTIVES=0
// SAYS: rank 0 sent 262144 bytes, but this rank's buffer holds 1
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char data[4 << 18], room[4 << 18];
  const int count = rank == 0 ? 1 << 18 : 1;
  // HERE: MPI_Alltoall on MPI_COMM_WORLD failed
  MPI_Alltoall(data, count, MPI_CHAR, room, count, MPI_CHAR, MPI_COMM_WORLD);
  MPI_Finalize();
}
