// STATUS: 35
// SAYS: deadlock: rank 0 waits for rank 1, which is in MPI_Finalize
// SAYS: rank 1 holds an unreceived message from rank 0 with tag 5 on MPI_COMM_WORLD
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Issend(&value, 1, MPI_INT, 1, 5, MPI_COMM_WORLD, &request);
  // HERE: rank 0 MPI_Wait(dest=1, tag=5, MPI_COMM_WORLD)
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
