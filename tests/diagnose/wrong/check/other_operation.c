// RUN: -n 2
// ENV: WEFT_CHECK=1
// ALSO: mpich openmpi
// SAYS: the ranks disagree on the operation
#include <mpi.h>

int main(void) {
  int rank;
  int result;
  MPI_Request request;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Iallreduce ... has MPI_SUM
  // HERE: rank 1 MPI_Iallreduce ... has MPI_MAX
  MPI_Iallreduce(&rank, &result, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
