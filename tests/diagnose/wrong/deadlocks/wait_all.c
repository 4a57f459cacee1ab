// BUILD: -O2
// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request requests[3];
  MPI_Isend(&value, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(&value, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Irecv(&value, 0, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &requests[2]);
  // HERE: rank 1 MPI_Waitall(source=0, tag=1, MPI_COMM_WORLD)
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
