// RUN: -n 3
// ALSO: mpich openmpi
// STATUS: 35
// SAYS: rank 0 holds an unreceived message from rank 2 with tag 9: is the tag wrong?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int index;
  for (int peer = 1; peer < 3 && rank == 0; ++peer) {
    MPI_Irecv(&value, 0, MPI_INT, peer, peer, MPI_COMM_WORLD, &requests[peer]);
  }
  if (rank == 2) MPI_Send(&value, 0, MPI_INT, 0, 9, MPI_COMM_WORLD);
  // HERE: rank 0 MPI_Waitany(source=1, tag=1, MPI_COMM_WORLD; source=2, tag=2, MPI_COMM_WORLD)
  MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
