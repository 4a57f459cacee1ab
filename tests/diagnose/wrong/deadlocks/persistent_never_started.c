// STATUS: 35
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request;
  int count, index;
  if (rank == 0) MPI_Send_init(&value, 1, MPI_INT, 1, 6, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Recv_init(&value, 1, MPI_INT, 0, 6, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Start(&request);
  // HERE: rank 1 MPI_Waitsome(source=0, tag=6, MPI_COMM_WORLD)
  MPI_Waitsome(1, &request, &count, &index, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
