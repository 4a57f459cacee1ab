// STATUS: 35
// SAYS: rank 0 holds an unreceived message from rank 1 with tag 1: is the tag wrong?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Sendrecv(source=1, tag=0, MPI_COMM_WORLD)
  MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, rank, &value, 1, MPI_INT, 1 - rank, rank,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
