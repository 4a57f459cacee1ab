// ALSO: tcp fabric hosts
// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char data[4 << 20];
  for (int size = 1; size <= (int)sizeof data; size *= 4) {
    MPI_Sendrecv_replace(data, size, MPI_CHAR, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
  // HERE: rank 1 MPI_Recv_c(source=0, tag=0, MPI_COMM_WORLD)
  MPI_Recv_c(data, 1, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
