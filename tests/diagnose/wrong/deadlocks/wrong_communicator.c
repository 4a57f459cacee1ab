// ALSO: openmpi
// STATUS: 35
// SAYS: message from rank 0 with tag 7 on halo: is the communicator wrong?
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm halo;
  MPI_Comm_dup(MPI_COMM_WORLD, &halo);
  MPI_Comm_set_name(halo, "halo");
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 7, halo);
  // HERE: rank 1 MPI_Recv(source=0, tag=7, MPI_COMM_WORLD)
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
