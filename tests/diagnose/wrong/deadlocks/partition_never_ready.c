// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int parts[2] = {0};
  MPI_Request request;
  if (rank == 0)
    MPI_Psend_init(parts, 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1)
    MPI_Precv_init(parts, 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
  // HERE: rank 0 MPI_Wait(a call of MPI_Pready, MPI_COMM_WORLD)
  // HERE: rank 1 MPI_Wait(partitions, MPI_COMM_WORLD)
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
