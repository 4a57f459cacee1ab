// BUILD: -g0
// STATUS: 35
// SAYS: rank 1 MPI_Recv(source=0, tag=0, ...) at without_debug_information+0x... in main
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
