// STATUS: 35
// SAYS: rank 1 is not in an allreduce on MPI_COMM_WORLD
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Iallreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  // HERE: rank 0 MPI_Wait(an allreduce, MPI_COMM_WORLD)
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
