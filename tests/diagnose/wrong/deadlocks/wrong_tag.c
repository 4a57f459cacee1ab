// ALSO: hosts mpich
// STATUS: 35
// SAYS: deadlock: rank 1 waits for rank 0, which is in MPI_Finalize
// SAYS: rank 1 holds an unreceived message from rank 0 with tag 8: is the tag wrong?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 8, MPI_COMM_WORLD);
  // HERE: rank 1 MPI_Recv(source=0, tag=7, MPI_COMM_WORLD)
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  // HERE: rank 0 MPI_Finalize()
  MPI_Finalize();
}
