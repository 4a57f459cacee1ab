// ALSO: tcp fabric
// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
// SAYS: MPI_Send may wait until its receive has begun
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char data[1 << 20];
  // HERE: rank 0 MPI_Send(dest=1, tag=3, MPI_COMM_WORLD)
  // HERE: rank 1 MPI_Send(dest=0, tag=3, MPI_COMM_WORLD)
  MPI_Send(data, sizeof data, MPI_CHAR, 1 - rank, 3, MPI_COMM_WORLD);
  MPI_Recv(data, sizeof data, MPI_CHAR, 1 - rank, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
